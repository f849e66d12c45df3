// A tiled buffer is private to each OpenMP thread: the recipe, the clause and the region's argument change together.
!t = memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
omp.private {type = private} @own : !t
func.func @scratch(%m: !t, %i: index, %v: i32) {
  omp.parallel private(@own %m -> %p : !t) {
    memref.store %v, %p[%i] : !t
    omp.terminator
  }
  return
}

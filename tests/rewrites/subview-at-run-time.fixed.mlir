// An scf induction variable is no affine dimension, so the affine access becomes a plain one.
func.func @rows(%m: memref<58xf32>, %x: f32, %stride: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %r = %c0 to %c6 step %c1 {
    // every other column
    %row_i0 = affine.apply affine_map<(d0) -> (d0 * 10 + 6)>(%r)
    memref.store %x, %m[%row_i0] : memref<58xf32>
    %comb_i0 = affine.apply affine_map<(d0)[s0] -> (d0 * 10 + d0 * (s0 * 2) + 2)>(%r)[%stride]
    memref.store %x, %m[%comb_i0] : memref<58xf32>
  }
  affine.for %r = 0 to 6 {
    affine.store %x, %m[%r * 10 + 6] : memref<58xf32>
  }
  return
}

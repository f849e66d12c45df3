// FLAGS: --decompose-tuples
// MLIR cannot parse a subscript that mentions one result group twice.
// EXPECT: ML401
func.func private @pair() -> (index, index, i1)
func.func @f(%a: memref<2x4xi32>, %m: memref<4x4xi32>, %k: index) {
  %d:2 = affine.delinearize_index %k into (2, 6) : index, index
  %d_1 = affine.apply affine_map<(d0) -> (d0)>(%d#1)
  %x = affine.load %a[%d_1 floordiv 4, %d_1 mod 4] : memref<2x4xi32>
  %r:3 = call @pair() : () -> (index, index, i1)
  %r_0 = affine.apply affine_map<(d0) -> (d0)>(%r#0)
  affine.store %x, %m[%r_0, %r#1] : memref<4x4xi32>
  return
}

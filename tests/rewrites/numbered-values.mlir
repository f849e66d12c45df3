// FLAGS: --decompose-tuples
// MLIR cannot parse a subscript that mentions one result group twice.
!t = memref<6xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
// EXPECT: ML401
func.func private @pair() -> (tuple<index, index>, i1)
func.func @f(%a: !t, %m: memref<4x4xi32>, %k: index) {
  %d:2 = affine.delinearize_index %k into (2, 6) : index, index
  %x = affine.load %a[%d#1] : !t
  %r:2 = call @pair() : () -> (tuple<index, index>, i1)
  %i, %j = builtin.unrealized_conversion_cast %r#0 : tuple<index, index> to index, index
  affine.store %x, %m[%i, %j] : memref<4x4xi32>
  return
}

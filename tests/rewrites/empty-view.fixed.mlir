// An empty view has no memory behind it, although its new shape is not empty.
// LAYOUTS-LEFT: none
// RESULT: 7
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %nothing = memref.alloc(%c0) : memref<?xi32>
  // EXPECT: ML302
  %view_extent0 = affine.apply affine_map<(d0) -> (d0 + 16773120)>(%c0)
  %view = memref.reinterpret_cast %nothing to offset: [0], sizes: [%view_extent0], strides: [1] : memref<?xi32> to memref<?xi32>
  // EXPECT: ML302
  %target_extent0 = affine.apply affine_map<(d0) -> (d0 + 16773120)>(%c0)
  %target = memref.alloc(%target_extent0) : memref<?xi32>
  %c0_1 = arith.constant 0 : index
  %c4096 = arith.constant 4096 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0_1 to %c4096 step %c1 {
    scf.for %j = %c0_1 to %c0 step %c1 {
      %view_i0 = affine.apply affine_map<(d0, d1) -> (d0 * 4096 + d1)>(%i, %j)
      %element = memref.load %view[%view_i0] : memref<?xi32>
      %target_i0 = affine.apply affine_map<(d0, d1) -> (d0 * 4096 + d1)>(%i, %j)
      memref.store %element, %target[%target_i0] : memref<?xi32>
    }
  }
  %seven = arith.constant 7 : i32
  return %seven : i32
}

// An empty view has no memory behind it, although its new shape is not empty.
// LAYOUTS-LEFT: none
// RESULT: 7
!wide = memref<4096x?xi32, strided<[4096, 1]>>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %nothing = memref.alloc(%c0) : memref<?xi32>
  // EXPECT: ML302
  %view = memref.reinterpret_cast %nothing to offset: [0], sizes: [4096, %c0], strides: [4096, 1]
      : memref<?xi32> to !wide
  // EXPECT: ML302
  %target = memref.alloc(%c0) : !wide
  memref.copy %view, %target : !wide to !wide
  %seven = arith.constant 7 : i32
  return %seven : i32
}

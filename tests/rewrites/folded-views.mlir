// FLAGS: --fold-shapes --no-normalize
func.func @fold(%i: index) -> f32 {
  %minus = arith.constant -1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %never = memref.alloc(%minus) : memref<?xf32>
  // EXPECT: ML411
  %m = memref.alloc(%c9, %c9) : memref<?x?xf32>
  // EXPECT: ML411
  %row = memref.subview %m[%c2, 0] [1, 4] [1, 1] : memref<?x?xf32> to memref<4xf32, strided<[1], offset: ?>>
  // MLIR would reject this slice once it is static.
  %outside = memref.subview %never[%minus] [1] [1] : memref<?xf32> to memref<1xf32, strided<[1], offset: ?>>
  // EXPECT: ML412
  "acme.scan"(%m) : (memref<?x?xf32>) -> ()
  // Its cast would be invalid on the static type, so it is not folded.
  %narrow = memref.alloc(%c9, %c9) : memref<?x?xf32>
  %wider = memref.cast %narrow : memref<?x?xf32> to memref<?x?xf32, strided<[16, 1]>>
  %v = memref.load %row[%i] : memref<4xf32, strided<[1], offset: ?>>
  return %v : f32
}

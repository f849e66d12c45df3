// FLAGS: --fold-shapes --no-normalize
func.func @fold(%i: index) -> f32 {
  %minus = arith.constant -1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %never = memref.alloc(%minus) : memref<?xf32>
  // EXPECT: ML411
  %m = memref.alloc() : memref<9x9xf32>
  %m_cast = memref.cast %m : memref<9x9xf32> to memref<?x?xf32>
  // EXPECT: ML411
  %row = memref.subview %m[2, 0] [1, 4] [1, 1] : memref<9x9xf32> to memref<4xf32, strided<[1], offset: 18>>
  // MLIR would reject this slice once it is static.
  %outside = memref.subview %never[%minus] [1] [1] : memref<?xf32> to memref<1xf32, strided<[1], offset: ?>>
  // EXPECT: ML412
  "acme.scan"(%m_cast) : (memref<?x?xf32>) -> ()
  // Its cast would be invalid on the static type, so it is not folded.
  %narrow = memref.alloc(%c9, %c9) : memref<?x?xf32>
  %wider = memref.cast %narrow : memref<?x?xf32> to memref<?x?xf32, strided<[16, 1]>>
  %v = memref.load %row[%i] : memref<4xf32, strided<[1], offset: 18>>
  return %v : f32
}

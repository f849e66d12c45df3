// Constants move into the type. A zero stride does not, and a plain result gains no layout.
// FLAGS: --fold-shapes --no-normalize
func.func @f(%m: memref<64xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  // EXPECT: ML411
  %a = memref.reinterpret_cast %m to offset: [4], sizes: [4, %n], strides: [4, %c0] : memref<64xf32> to memref<4x?xf32, strided<[4, ?], offset: 4>>
  %v = memref.load %a[%c0, %c0] : memref<4x?xf32, strided<[4, ?], offset: 4>>
  // EXPECT: ML411
  %b = memref.reinterpret_cast %m to offset: [0], sizes: [%n, 4], strides: [4, 1] : memref<64xf32> to memref<?x4xf32>
  memref.store %v, %b[%c0, %c0] : memref<?x4xf32>
  %c = memref.reinterpret_cast %m to offset: [0], sizes: [2, %c4], strides: [%n, 1] : memref<64xf32> to memref<2x?xf32>
  return %v : f32
}

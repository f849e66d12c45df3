// Constants move into the type. A zero stride does not, and a plain result gains no layout.
// FLAGS: --fold-shapes --no-normalize
func.func @f(%m: memref<64xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  // EXPECT: ML411
  %a = memref.reinterpret_cast %m to offset: [%c4], sizes: [%c4, %n], strides: [%c4, %c0] : memref<64xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  %v = memref.load %a[%c0, %c0] : memref<?x?xf32, strided<[?, ?], offset: ?>>
  // EXPECT: ML411
  %b = memref.reinterpret_cast %m to offset: [0], sizes: [%n, %c4], strides: [%c4, 1] : memref<64xf32> to memref<?x?xf32>
  memref.store %v, %b[%c0, %c0] : memref<?x?xf32>
  %c = memref.reinterpret_cast %m to offset: [0], sizes: [2, %c4], strides: [%n, 1] : memref<64xf32> to memref<2x?xf32>
  return %v : f32
}

// The assumption is tried first. A static offset, a caller or a return that shows a window rules it out.
// FLAGS: --remove-views --assume-contiguous --pass-sizes
// EXPECT: ML307
// EXPECT: ML308
func.func @assumed(%v: memref<4x?xf32>) -> f32 {
  %x = affine.load %v[1, 2] : memref<4x?xf32>
  return %x : f32
}
// EXPECT: ML308
// EXPECT: ML324
func.func @typed(%v: memref<?xf32>, %v_stride0: index) -> f32 {
  %x = affine.load %v[symbol(%v_stride0) + 3] : memref<?xf32>
  return %x : f32
}
// EXPECT: ML301
// EXPECT: ML308
func.func private @kernel(memref<?xf32>, index, index, index)
// EXPECT: ML301
func.func private @static(memref<19xf32>)
// EXPECT: ML308
func.func @returns_a_window(%m: memref<8x8xf32>, %n: index) -> (memref<?xf32>, index, index) {
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [64], strides: [1] : memref<8x8xf32> to memref<64xf32>
  %view_cast = memref.cast %view : memref<64xf32> to memref<?xf32>
  %c8 = arith.constant 8 : index
  %offset = arith.muli %n, %c8 : index
  call @kernel(%view_cast, %offset, %n, %c8) : (memref<?xf32>, index, index, index) -> ()
  %view_1 = memref.reinterpret_cast %m to offset: [0], sizes: [19], strides: [1] : memref<8x8xf32> to memref<19xf32>
  call @static(%view_1) : (memref<19xf32>) -> ()
  %view_2 = memref.reinterpret_cast %m to offset: [0], sizes: [64], strides: [1] : memref<8x8xf32> to memref<64xf32>
  %view_2_cast = memref.cast %view_2 : memref<64xf32> to memref<?xf32>
  %c8_1 = arith.constant 8 : index
  %offset_1 = arith.muli %n, %c8_1 : index
  return %view_2_cast, %offset_1, %n : memref<?xf32>, index, index
}

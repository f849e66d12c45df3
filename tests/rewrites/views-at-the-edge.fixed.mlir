// The assumption is tried first. A static offset, a caller or a return that shows a window rules it out.
// FLAGS: --remove-views --assume-contiguous --pass-sizes
// EXPECT: ML307
// EXPECT: ML308
func.func @assumed(%v: memref<4x?xf32>) -> f32 {
  %x = affine.load %v[1, 2] : memref<4x?xf32>
  return %x : f32
}
// EXPECT: ML308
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
  %c64 = arith.constant 64 : index
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [%c64], strides: [1] : memref<8x8xf32> to memref<?xf32>
  %offset = affine.apply affine_map<(d0) -> (d0 * 8)>(%n)
  %c8 = arith.constant 8 : index
  call @kernel(%view, %offset, %n, %c8) : (memref<?xf32>, index, index, index) -> ()
  %view_1 = memref.reinterpret_cast %m to offset: [0], sizes: [19], strides: [1] : memref<8x8xf32> to memref<19xf32>
  call @static(%view_1) : (memref<19xf32>) -> ()
  %c64_1 = arith.constant 64 : index
  %view_2 = memref.reinterpret_cast %m to offset: [0], sizes: [%c64_1], strides: [1] : memref<8x8xf32> to memref<?xf32>
  %offset_1 = affine.apply affine_map<(d0) -> (d0 * 8)>(%n)
  return %view_2, %offset_1, %n : memref<?xf32>, index, index
}

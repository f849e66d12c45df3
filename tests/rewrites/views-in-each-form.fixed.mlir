// Each parameter takes the first form that fits all its sources, and constants do not travel.
// FLAGS: --remove-views
// EXPECT: ML308
func.func private @plain(%v: memref<2x3xf32>, %x: f32) {
  affine.store %x, %v[1, 2] : memref<2x3xf32>
  return
}
// EXPECT: ML308
func.func private @window(%v: memref<8x8xf32>, %v_offset0: index, %x: f32) {
  affine.store %x, %v[%v_offset0 + 1, 5] : memref<8x8xf32>
  return
}
// EXPECT: ML308
func.func private @flat(%v: memref<64xf32>, %v_offset: index, %v_stride0: index, %v_stride1: index, %x: f32) {
  affine.store %x, %v[symbol(%v_offset) + symbol(%v_stride0) + symbol(%v_stride1) * 2] : memref<64xf32>
  return
}
// EXPECT: ML308
func.func private @flat_source(%v: memref<64xf32>, %x: f32) {
  affine.store %x, %v[5] : memref<64xf32>
  return
}
func.func @f(%small: memref<2x3xf32>, %large: memref<8x8xf32>, %line: memref<64xf32>, %i: index, %x: f32) {
  call @plain(%small, %x) : (memref<2x3xf32>, f32) -> ()
  call @window(%large, %i, %x) : (memref<8x8xf32>, index, f32) -> ()
  %view = memref.reinterpret_cast %large to offset: [0], sizes: [64], strides: [1] : memref<8x8xf32> to memref<64xf32>
  %offset = affine.apply affine_map<(d0) -> (d0 * 8 + 1)>(%i)
  %c8 = arith.constant 8 : index
  %c2 = arith.constant 2 : index
  call @flat(%view, %offset, %c8, %c2, %x) : (memref<64xf32>, index, index, index, f32) -> ()
  %view_1 = memref.reinterpret_cast %large to offset: [0], sizes: [64], strides: [1] : memref<8x8xf32> to memref<64xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8_1 = arith.constant 8 : index
  call @flat(%view_1, %c0, %c1, %c8_1, %x) : (memref<64xf32>, index, index, index, f32) -> ()
  call @flat_source(%line, %x) : (memref<64xf32>, f32) -> ()
  return
}

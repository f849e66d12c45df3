// Each parameter takes the first form that fits all its sources, and constants do not travel.
// FLAGS: --remove-views
// EXPECT: ML308
func.func private @plain(%v: memref<2x3xf32>, %x: f32) {
  affine.store %x, %v[1, 2] : memref<2x3xf32>
  return
}
// EXPECT: ML308
func.func private @window(%v: memref<8x8xf32>, %v_offset0: index, %x: f32) {
  %v_i0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%v_offset0)
  %c5 = arith.constant 5 : index
  memref.store %x, %v[%v_i0, %c5] : memref<8x8xf32>
  return
}
// EXPECT: ML308
func.func private @flat(%v: memref<64xf32>, %v_offset: index, %v_stride0: index, %v_stride1: index, %x: f32) {
  %v_i0 = affine.apply affine_map<()[s0, s1, s2] -> (s0 + s1 + s2 * 2)>()[%v_offset, %v_stride0, %v_stride1]
  memref.store %x, %v[%v_i0] : memref<64xf32>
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
  %c8 = arith.constant 8 : index
  %index = arith.muli %i, %c8 : index
  %c1 = arith.constant 1 : index
  %offset = arith.addi %index, %c1 : index
  %c2 = arith.constant 2 : index
  call @flat(%view, %offset, %c8, %c2, %x) : (memref<64xf32>, index, index, index, f32) -> ()
  %view_1 = memref.reinterpret_cast %large to offset: [0], sizes: [64], strides: [1] : memref<8x8xf32> to memref<64xf32>
  %c0 = arith.constant 0 : index
  %c1_1 = arith.constant 1 : index
  %c8_1 = arith.constant 8 : index
  call @flat(%view_1, %c0, %c1_1, %c8_1, %x) : (memref<64xf32>, index, index, index, f32) -> ()
  call @flat_source(%line, %x) : (memref<64xf32>, f32) -> ()
  return
}

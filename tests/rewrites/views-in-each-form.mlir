// Each parameter takes the first form that fits all its sources, and constants do not travel.
// FLAGS: --remove-views
!any = memref<2x3xf32, strided<[?, ?], offset: ?>>
// EXPECT: ML308
func.func private @plain(%v: !any, %x: f32) {
  affine.store %x, %v[1, 2] : !any
  return
}
// EXPECT: ML308
func.func private @window(%v: !any, %x: f32) {
  affine.store %x, %v[1, 2] : !any
  return
}
// EXPECT: ML308
func.func private @flat(%v: !any, %x: f32) {
  affine.store %x, %v[1, 2] : !any
  return
}
// EXPECT: ML308
func.func private @flat_source(%v: !any, %x: f32) {
  affine.store %x, %v[1, 2] : !any
  return
}
func.func @f(%small: memref<2x3xf32>, %large: memref<8x8xf32>, %line: memref<64xf32>, %i: index, %x: f32) {
  %whole = memref.cast %small : memref<2x3xf32> to !any
  call @plain(%whole, %x) : (!any, f32) -> ()
  %s = memref.subview %large[%i, 1] [2, 3] [1, 2] : memref<8x8xf32> to memref<2x3xf32, strided<[8, 2], offset: ?>>
  %part = memref.cast %s : memref<2x3xf32, strided<[8, 2], offset: ?>> to !any
  call @window(%part, %x) : (!any, f32) -> ()
  %t = memref.subview %large[0, 0] [3, 2] [1, 1] : memref<8x8xf32> to memref<3x2xf32, strided<[8, 1]>>
  %u = memref.transpose %t (i, j) -> (j, i) : memref<3x2xf32, strided<[8, 1]>> to memref<2x3xf32, strided<[1, 8]>>
  %turned = memref.cast %u : memref<2x3xf32, strided<[1, 8]>> to !any
  call @flat(%part, %x) : (!any, f32) -> ()
  call @flat(%turned, %x) : (!any, f32) -> ()
  %r = memref.reinterpret_cast %line to offset: [9], sizes: [2, 3], strides: [-4, 0] : memref<64xf32> to memref<2x3xf32, strided<[-4, 0], offset: 9>>
  %backwards = memref.cast %r : memref<2x3xf32, strided<[-4, 0], offset: 9>> to !any
  call @flat_source(%backwards, %x) : (!any, f32) -> ()
  return
}

// The assumption is tried first. A static offset, a caller or a return that shows a window rules it out.
// FLAGS: --remove-views --assume-contiguous --pass-sizes
!any = memref<4x?xf32, strided<[?, 1], offset: ?>>
// EXPECT: ML307
// EXPECT: ML308
func.func @assumed(%v: !any) -> f32 {
  %x = affine.load %v[1, 2] : !any
  return %x : f32
}
// EXPECT: ML308
// EXPECT: ML324
func.func @typed(%v: memref<4xf32, strided<[?], offset: 3>>) -> f32 {
  %x = affine.load %v[1] : memref<4xf32, strided<[?], offset: 3>>
  return %x : f32
}
// EXPECT: ML301
// EXPECT: ML308
func.func private @kernel(!any)
// EXPECT: ML301
func.func private @static(memref<2x2xf32, strided<[8, 1], offset: 9>>)
// EXPECT: ML308
func.func @returns_a_window(%m: memref<8x8xf32>, %n: index) -> memref<4x?xf32, strided<[8, 1], offset: ?>> {
  %s = memref.subview %m[%n, 0] [4, %n] [1, 1] : memref<8x8xf32> to memref<4x?xf32, strided<[8, 1], offset: ?>>
  %v = memref.cast %s : memref<4x?xf32, strided<[8, 1], offset: ?>> to !any
  call @kernel(%v) : (!any) -> ()
  %t = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32, strided<[8, 1], offset: 9>>
  call @static(%t) : (memref<2x2xf32, strided<[8, 1], offset: 9>>) -> ()
  return %s : memref<4x?xf32, strided<[8, 1], offset: ?>>
}

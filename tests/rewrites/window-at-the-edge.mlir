// The offset shows a real window, so the assumption does not hold.
// FLAGS: --remove-views --assume-contiguous
// LAYOUTS-LEFT: all
// EXPECT: ML207
func.func @typed(%v: memref<4xf32, strided<[?], offset: 3>>) -> f32 {
  %x = affine.load %v[1] : memref<4xf32, strided<[?], offset: 3>>
  return %x : f32
}

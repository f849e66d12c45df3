// LAYOUTS-LEFT: none
func.func @views_with_plain_types(%m: memref<16xf32>) -> f32 {
  %v = affine.load %m[2] : memref<16xf32>
  return %v : f32
}

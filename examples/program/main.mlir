!image = memref<6x10xf32, affine_map<(i, j) -> (j, i)>>
func.func private @corner(!image) -> f32
func.func @main(%image: !image) -> f32 {
  %pixel = call @corner(%image) : (!image) -> f32
  return %pixel : f32
}

#columns = affine_map<(row, column) -> (column, row)>
func.func @corner(%image: memref<6x10xf32, #columns>) -> f32 {
  %pixel = affine.load %image[5, 9] : memref<6x10xf32, #columns>
  return %pixel : f32
}

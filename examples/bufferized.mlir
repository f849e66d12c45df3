// As one-shot-bufferize leaves it: a tile of the image goes to a function that takes any strides.
!view = memref<4x4xf32, strided<[?, ?], offset: ?>>
!tile = memref<4x4xf32, strided<[16, 1], offset: ?>>
func.func private @square(%tile: !view) {
  linalg.mul ins(%tile, %tile : !view, !view) outs(%tile : !view)
  return
}
func.func @filter(%image: memref<16x16xf32>, %row: index) {
  %tile = memref.subview %image[%row, 8] [4, 4] [1, 1] : memref<16x16xf32> to !tile
  %view = memref.cast %tile : !tile to !view
  call @square(%view) : (!view) -> ()
  return
}

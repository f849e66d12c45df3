// FLAGS: --remove-views --assume-contiguous --keep-public
func.func @f(%m: memref<4xf32, strided<[?], offset: ?>>) {
  return
}

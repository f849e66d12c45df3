// linalg.softmax on arguments with run-time strides that are whole buffers: it needs only new types.
// FLAGS: --remove-views --assume-contiguous
!any = memref<4x16xf32, strided<[?, ?], offset: ?>>
func.func @softmax(%a: !any, %b: !any) {
  linalg.softmax dimension(1) ins(%a : !any) outs(%b : !any)
  return
}

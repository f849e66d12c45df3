// FLAGS: --flatten --assume-contiguous --pass-sizes
func.func @f(%m: memref<?x?xf32>) {
  return
}

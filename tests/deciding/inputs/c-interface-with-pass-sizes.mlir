// FLAGS: --pass-sizes
func.func @exported(%m: memref<2x3xf32, strided<[4, 1]>>) attributes {llvm.emit_c_interface} {
  return
}

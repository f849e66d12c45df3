func.func @f(%m: memref<2x3xf32> {memlayout.layout = affine_map<(i, j) -> (j, i)>}) attributes {llvm.emit_c_interface} {
  return
}

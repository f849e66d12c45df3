// FLAGS: --remove-aliases
!swapped = memref<4x8xf32, affine_map<(i, j) -> (j, i)>>
!row = memref<8xf32, strided<[1], offset: ?>>
func.func @copied(%in: !swapped, %out: memref<4x8xf32>) {
  linalg.softmax dimension(1) ins(%in : !swapped) outs(%out : memref<4x8xf32>)
  "acme.scan"(%in) : (!swapped) -> ()
  return
}
func.func @trusted(%m: memref<4x8xf32>, %at: index) {
  %v = memref.reinterpret_cast %m to offset: [%at], sizes: [8], strides: [1] : memref<4x8xf32> to !row
  "acme.scan"(%v) : (!row) -> ()
  return
}

!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @blocked(%held: !tiled) {
  "acme.scan"(%held) : (!tiled) -> ()
  %asked = memref.alloc() {memlayout.layout = affine_map<(i, j) -> (j, i)>} : memref<2x3xf32>
  return
}

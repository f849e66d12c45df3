!tiled = memref<16x16xf32, affine_map<(i, j) -> (i floordiv 8, j floordiv 8, i mod 8, j mod 8)>>
func.func @product(%a: !tiled, %b: !tiled, %c: !tiled) {
  linalg.matmul ins(%a, %b : !tiled, !tiled) outs(%c : !tiled)
  return
}

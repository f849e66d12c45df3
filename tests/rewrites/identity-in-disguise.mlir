// MLIR does not simplify the first map, so to it that is a layout. The second is no layout.
func.func @f(%a: memref<4xi32, affine_map<(i) -> (5 - (5 - i))>>, %b: memref<4xi32, affine_map<(i) -> (i)>>) {
  return
}

// MLIR ignores these attributes on these ops, so a generic op that obeyed them would compute otherwise.
!shifted = memref<8xi8, affine_map<(i) -> (i + 1)>>
func.func @window(%in: !shifted, %kernel: memref<2xi8>, %out: memref<3xi8>) {
  // EXPECT: ML111
  linalg.conv_1d {strides = dense<2> : tensor<1xi64>} ins(%in, %kernel : !shifted, memref<2xi8>) outs(%out : memref<3xi8>)
  return
}

func.func @signed(%a: !shifted, %b: memref<8xi8>, %sum: memref<i32>) {
  // EXPECT: ML111
  linalg.dot {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : !shifted, memref<8xi8>) outs(%sum : memref<i32>)
  return
}

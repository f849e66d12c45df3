// In LLVM 16 batch_matmul has no `cast`, so the attribute is ignored and the inputs are sign-extended.
// FLAGS: --llvm-version 16
// BY-NAME
// CHECK-NOT: arith.extui
#columns = affine_map<(b, i, j) -> (b, j, i)>
func.func @f(%a: memref<2x3x4xi8, #columns>, %b: memref<2x4x5xi8>, %c: memref<2x3x5xi32>) {
  linalg.batch_matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : memref<2x3x4xi8, #columns>, memref<2x4x5xi8>) outs(%c : memref<2x3x5xi32>)
  return
}

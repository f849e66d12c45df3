// WHAT: A scalar load must not be hoisted past a vector store that goes to a flat base.
// FLAGS: --remove-views
// RESULT: 5
// THEN: --affine-loop-invariant-code-motion

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i64
  %a = memref.alloc() : memref<4x8xi64>
  linalg.fill ins(%z : i64) outs(%a : memref<4x8xi64>)
  %s = memref.subview %a[1, 0] [2, 8] [1, 1] : memref<4x8xi64> to memref<2x8xi64, strided<[8, 1], offset: 8>>
  %w = memref.collapse_shape %s [[0, 1]] : memref<2x8xi64, strided<[8, 1], offset: 8>> into memref<16xi64, strided<[1], offset: 8>>
  %one = arith.constant 1 : i64
  affine.for %i = 0 to 5 {
    %x = affine.load %w[0] : memref<16xi64, strided<[1], offset: 8>>
    %y = arith.addi %x, %one : i64
    %b = vector.broadcast %y : i64 to vector<4xi64>
    affine.vector_store %b, %w[0] : memref<16xi64, strided<[1], offset: 8>>, vector<4xi64>
  }
  %r = memref.load %w[%c0] : memref<16xi64, strided<[1], offset: 8>>
  return %r : i64
}

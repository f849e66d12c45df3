// WHAT: The size of a subview bounds an affine loop, as that of an alloca may not.
// FLAGS: --remove-views
// RESULT: 16

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %r = affine.for %t = 0 to 2 iter_args(%s = %z) -> i64 {
    %a = memref.alloca() : memref<8xi64>
    %v = memref.subview %a[0] [8] [1] : memref<8xi64> to memref<8xi64, strided<[1]>>
    %n = memref.dim %v, %c0 : memref<8xi64, strided<[1]>>
    %q = affine.for %i = 0 to %n iter_args(%u = %s) -> i64 {
      %w = arith.addi %u, %one : i64
      affine.yield %w : i64
    }
    affine.yield %q : i64
  }
  return %r : i64
}

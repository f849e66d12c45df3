// WHAT: A scalar load must not be hoisted past a scatter into a flat base.
// FLAGS: --remove-views
// RESULT: 5
// THEN: --affine-loop-invariant-code-motion

!v = memref<4xi64, strided<[2], offset: 8>>
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %a = memref.alloc() : memref<4x8xi64>
  %v = memref.subview %a[1, 0] [1, 4] [1, 2] : memref<4x8xi64> to !v
  affine.store %z, %v[0] : !v
  affine.for %i = 0 to 5 {
    %x = affine.load %v[0] : !v
    %y = arith.addi %x, %one : i64
    %b = vector.broadcast %y : i64 to vector<4xi64>
    vector.transfer_write %b, %v[%c0] {in_bounds = [true]} : vector<4xi64>, !v
  }
  %r = affine.load %v[0] : !v
  return %r : i64
}

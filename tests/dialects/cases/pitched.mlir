// Rows padded from 4 to 6. A two-axis transfer needs the 4x6 shape, not the flat memref<22xi32>.
// RESULT: 4
// CHECK-NOT: vector.{{gather|scatter}}
!padded = memref<4x4xi32, strided<[6, 1]>>
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %m = memref.alloc() : !padded
  vector.transfer_write %v, %m[%c1, %c2] {in_bounds = [true, true]} : vector<2x2xi32>, !padded
  %r = affine.load %m[2, 3] : !padded
  return %r : i32
}

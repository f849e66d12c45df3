// WHAT: The size of a subview bounds an affine loop, as that of a reinterpret_cast may not.
// FLAGS: --remove-views

func.func @f(%a: memref<8xi64>) {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i64
  %w = memref.subview %a[0] [6] [1] : memref<8xi64> to memref<6xi64, strided<[1]>>
  affine.for %t = 0 to 2 {
    %v = memref.subview %w[0] [4] [1] : memref<6xi64, strided<[1]>> to memref<4xi64>
    %n = memref.dim %v, %c0 : memref<4xi64>
    affine.for %i = 0 to %n {
      affine.store %z, %v[%i] : memref<4xi64>
    }
  }
  return
}

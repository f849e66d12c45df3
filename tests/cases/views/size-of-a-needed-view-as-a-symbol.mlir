// WHAT: An unknown op needs the plain subview, whose size bounds an affine loop. So its source stays too.
// FLAGS: --remove-views
// LAYOUTS-LEFT: all

func.func @f(%a: memref<8xi64>, %size: index) {
  %c0 = arith.constant 0 : index
  %w = memref.subview %a[0] [6] [1] : memref<8xi64> to memref<6xi64, strided<[1]>>
  affine.for %t = 0 to 2 {
    %v = memref.subview %w[0] [%size] [1] : memref<6xi64, strided<[1]>> to memref<?xi64>
    "acme.scan"(%v) : (memref<?xi64>) -> ()
    %n = memref.dim %v, %c0 : memref<?xi64>
    affine.for %i = 0 to %n {
    }
  }
  return
}

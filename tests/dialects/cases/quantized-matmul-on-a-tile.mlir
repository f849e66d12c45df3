// A tile of an int8 layer, as tosa-to-linalg-named writes it.
// RESULT: 8
// FLAGS: --remove-views
!tile = memref<2x2xi32, strided<[4, 1], offset: 2>>
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %point = arith.constant 1 : i32
  %three = arith.constant 3 : i8
  %a = memref.alloca() : memref<2x2xi8>
  %c = memref.alloca() : memref<2x4xi32>
  linalg.fill ins(%three : i8) outs(%a : memref<2x2xi8>)
  linalg.fill ins(%zero : i32) outs(%c : memref<2x4xi32>)
  %t = memref.subview %c[0, 2] [2, 2] [1, 1] : memref<2x4xi32> to !tile
  linalg.quantized_matmul ins(%a, %a, %point, %point : memref<2x2xi8>, memref<2x2xi8>, i32, i32) outs(%t : !tile)
  %r = memref.load %c[%c1, %c3] : memref<2x4xi32>
  return %r : i32
}

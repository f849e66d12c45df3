// WHAT: A vector packs i1 lanes into bits, and a scatter would not.
// FLAGS: --remove-views
// RESULT: 8

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %t = arith.constant true
  %f = arith.constant false
  %a = memref.alloc() : memref<32xi1>
  linalg.fill ins(%f : i1) outs(%a : memref<32xi1>)
  %e = memref.subview %a[8] [16] [1] : memref<32xi1> to memref<16xi1, strided<[1], offset: 8>>
  %v = memref.expand_shape %e [[0, 1]] output_shape [2, 8] : memref<16xi1, strided<[1], offset: 8>> into memref<2x8xi1, strided<[8, 1], offset: 8>>
  %x = arith.constant dense<true> : vector<2x8xi1>
  vector.transfer_write %x, %v[%c0, %c0] {in_bounds = [true, true]} : vector<2x8xi1>, memref<2x8xi1, strided<[8, 1], offset: 8>>
  %y = vector.transfer_read %v[%c0, %c0], %f {in_bounds = [true]} : memref<2x8xi1, strided<[8, 1], offset: 8>>, vector<8xi1>
  %w = arith.extui %y : vector<8xi1> to vector<8xi64>
  %r = vector.reduction <add>, %w : vector<8xi64> into i64
  return %r : i64
}

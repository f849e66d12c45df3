// WHAT: One lane overhangs the edge of a transposed view.
// FLAGS: --remove-views
// RESULT: 99

memref.global "private" @g : memref<2x4xi64> = dense<[[1,2,3,4],[5,6,7,8]]>
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 99 : i64
  %a = memref.get_global @g : memref<2x4xi64>
  %v = memref.transpose %a (i, j) -> (j, i) : memref<2x4xi64> to memref<4x2xi64, strided<[1, 4]>>
  %m = arith.constant dense<true> : vector<1xi1>
  %x = vector.mask %m { vector.transfer_read %v[%c0, %c2], %pad : memref<4x2xi64, strided<[1, 4]>>, vector<1xi64> } : vector<1xi1> -> vector<1xi64>
  %r = vector.extract %x[0] : i64 from vector<1xi64>
  return %r : i64
}

// RESULT: 8
// The gaps of the even cells are the odd cells, so neither a copy nor a fill may write them.
!even = memref<4xi64, strided<[2]>>
func.func @main() -> i64 {
  %one = arith.constant 1 : i64
  %nine = arith.constant 9 : i64
  %flat = memref.alloc() : memref<8xi64>
  linalg.fill ins(%nine : i64) outs(%flat : memref<8xi64>)
  %view = memref.reinterpret_cast %flat to offset: [0], sizes: [4], strides: [2] : memref<8xi64> to !even
  %own = memref.alloc() : !even
  linalg.fill ins(%one : i64) outs(%own : !even)
  memref.copy %own, %view {acme.stage = 1} : !even to !even  // only the even cells
  %odd = affine.load %flat[3] : memref<8xi64>
  %even = affine.load %flat[4] : memref<8xi64>
  %difference = arith.subi %odd, %even : i64
  return %difference : i64
}

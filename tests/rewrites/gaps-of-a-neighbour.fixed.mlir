// RESULT: 8
// The gaps of the even cells are the odd cells, so neither a copy nor a fill may write them.
func.func @main() -> i64 {
  %one = arith.constant 1 : i64
  %nine = arith.constant 9 : i64
  %flat = memref.alloc() : memref<8xi64>
  linalg.fill ins(%nine : i64) outs(%flat : memref<8xi64>)
  %view = memref.reinterpret_cast %flat to offset: [0], sizes: [7], strides: [1] : memref<8xi64> to memref<7xi64>
  %own = memref.alloc() : memref<7xi64>
  linalg.fill ins(%one : i64) outs(%own : memref<7xi64>)
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %own_i0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
    %element = memref.load %own[%own_i0] : memref<7xi64>
    %view_i0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
    memref.store %element, %view[%view_i0] : memref<7xi64>
  } {acme.stage = 1}  // only the even cells
  %odd = affine.load %flat[3] : memref<8xi64>
  %even = affine.load %flat[4] : memref<8xi64>
  %difference = arith.subi %odd, %even : i64
  return %difference : i64
}

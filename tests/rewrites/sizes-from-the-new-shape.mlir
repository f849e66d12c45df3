// Shifts and pitches keep a run-time size recoverable, so even a public signature stays as it is.
!shifted = memref<?xf32, affine_map<(i) -> (i + 2)>>
!pitched = memref<?x6xf32, strided<[8, 1]>>
func.func @sizes(%a: !shifted, %b: !pitched, %axis: index) -> (index, index, !pitched) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : !shifted
  %either = memref.dim %b, %axis : !pitched
  %new = memref.alloc(%n) : !pitched
  return %n, %either, %new : index, index, !pitched
}

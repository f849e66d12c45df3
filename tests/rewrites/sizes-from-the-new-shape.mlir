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

func.func @from_a_static_plain_buffer(%plain: memref<2x4xi32>) -> index {
  %c1 = arith.constant 1 : index
  // EXPECT: ML302
  %m = memref.cast %plain : memref<2x4xi32> to memref<?x?xi32, strided<[4, 1]>>
  %columns = memref.dim %m, %c1 : memref<?x?xi32, strided<[4, 1]>>
  return %columns : index
}

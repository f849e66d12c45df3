// Shifts and pitches keep a run-time size recoverable, so even a public signature stays as it is.
func.func @sizes(%a: memref<?xf32>, %b: memref<?xf32>, %axis: index) -> (index, index, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c0_1 = arith.constant 0 : index
  %a_size0 = memref.dim %a, %c0_1 : memref<?xf32>
  %n = affine.apply affine_map<(d0) -> (d0 - 2)>(%a_size0)
  %c0_2 = arith.constant 0 : index
  %b_size0 = memref.dim %b, %c0_2 : memref<?xf32>
  %b_size0_1 = affine.apply affine_map<(d0) -> ((d0 + 2) floordiv 8)>(%b_size0)
  %c6 = arith.constant 6 : index
  %is_axis0 = arith.cmpi eq, %axis, %c0_2 : index
  %either = arith.select %is_axis0, %b_size0_1, %c6 : index
  %new_extent0 = affine.max affine_map<(d0) -> (d0 * 8 - 2, 0)>(%n)
  %new = memref.alloc(%new_extent0) : memref<?xf32>
  return %n, %either, %new : index, index, memref<?xf32>
}

func.func @from_a_static_plain_buffer(%plain: memref<2x4xi32>) -> index {
  %c1 = arith.constant 1 : index
  // EXPECT: ML302
  %m_extent0 = affine.apply affine_map<() -> (8)>()
  %m = memref.reinterpret_cast %plain to offset: [0], sizes: [%m_extent0], strides: [1] : memref<2x4xi32> to memref<?xi32>
  %columns = arith.constant 4 : index
  return %columns : index
}

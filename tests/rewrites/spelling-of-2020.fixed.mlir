// UNREGISTERED
func @old(%n: index, %i: index, %m: memref<8xf32>) -> index {
  %c0 = constant 0 : index
  %a_extent0 = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%n)
  %a_extent1 = affine.apply affine_map<() -> (4)>()
  %a = alloc(%a_extent0, %a_extent1) : memref<?x?xf32>
  %m_i0 = affine.apply affine_map<(d0, d1) -> (d0 * 4 + d1 + 1)>(%c0, %i)
  %v = load %m[%m_i0] : memref<8xf32>
  %a_i0 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
  %a_i1 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
  store %v, %a[%a_i0, %a_i1] : memref<?x?xf32>
  %rows = constant 2 : index
  %columns = constant 3 : index
  dealloc %a : memref<?x?xf32>
  return %rows : index
}

#never_used = affine_map<(i) -> (i * 2)>
// the tiling
#also_applied = affine_map<(i) -> (i + 1)>
func.func @"a name"(%m: memref<2x4xf32>, %m_i0: index) -> f32 {
  %m_i1 = affine.apply #also_applied(%m_i0)
  %m_i0_1 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%m_i1)
  %m_i1_1 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%m_i1)
  %v = memref.load %m[// before the index
  %m_i0_1, %m_i1_1] : // inside the type
      memref<2x4xf32>
  return %v : f32
}
func.func @caller(%0: memref<2x4xf32>, %1: index, %s: memref<4xf32>) -> f32 {
  %2 = call @"a name"(%0, %1) : (memref<2x4xf32>, index) -> f32
  %v0_i0 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%1)
  %v0_i1 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%1)
  memref.store %2, %0[%v0_i0, %v0_i1] : memref<2x4xf32>
  return %2 : f32
}

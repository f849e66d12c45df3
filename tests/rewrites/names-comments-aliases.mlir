#never_used = affine_map<(i) -> (i * 2)>
#inner = affine_map<(i) -> (i floordiv 4, i mod 4)>  // the tiling
#also_applied = affine_map<(i) -> (i + 1)>
!outer = memref<8xf32, #inner>
!signature = (!outer, index) -> f32
func.func @"a name"(%m: !outer, %m_i0: index) -> f32 {
  %m_i1 = affine.apply #also_applied(%m_i0)
  %v = memref.load %m[  // before the index
      %m_i1] : memref<8xf32,  // inside the type
                      #inner>
  return %v : f32
}
func.func @caller(%0: !outer, %1: index, %s: memref<3xf32, #also_applied>) -> f32 {
  %2 = call @"a name"(%0, %1) : !signature
  memref.store %2, %0[%1] : !outer
  return %2 : f32
}

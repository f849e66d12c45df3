// UNREGISTERED
func.func @kernel(%m: memref<3x4xf32>) -> index {
  %loop = krnl.define_loops 1
  krnl.iterate(%loop) with (%loop -> %arg = 0 to 9) {
    %i = krnl.get_induction_var_value(%loop) : (!krnl.loop) -> index
    krnl.prefetch %m[(%i + 1) floordiv 4, (%i + 1) mod 4], read, locality<3>, data : memref<3x4xf32>
    %m_i0 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
    %m_i1 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
    %v = krnl.load %m[%m_i0, %m_i1] : memref<3x4xf32>
    %m_i0_1 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
    %m_i1_1 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
    "krnl.store"(%v, %m, %m_i0_1, %m_i1_1) : (f32, memref<3x4xf32>, index, index) -> ()
  }
  %at = krnl.get_linear_offset_index %m at [1, 3] : memref<3x4xf32>
  return %at : index
}

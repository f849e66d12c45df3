// Both types become memref<4x4xf32>, yet one copy would transpose.
!rows = memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!banks = memref<16xf32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
func.func @repack(%from: !rows, %to: !banks) {
  memref.copy %from, %to : !rows to !banks
  return
}

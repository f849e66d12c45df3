// An index for each axis after the buffer is how generic syntax spells a load.
!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @peek(%m: !tiled, %i: index) -> f32 {
  // EXPECT: ML113
  %v = "acme.load"(%m, %i) : (!tiled, index) -> f32
  return %v : f32
}

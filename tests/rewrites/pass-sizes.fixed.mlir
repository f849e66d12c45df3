// FLAGS: --pass-sizes
// A declaration and a public function gain every lost size, so that separately rewritten modules agree.
// EXPECT: ML301
// EXPECT: ML304
func.func private @outside(memref<?x?x?xf32>, index, f32) -> (memref<?x?x?xf32>, index)

// EXPECT: ML304
func.func @relay(%m: memref<?x?x?xf32>, %m_size0: index, %k: f32) -> index {
  %c0 = arith.constant 0 : index
  %r, %r_size0 = call @outside(%m, %m_size0, %k) : (memref<?x?x?xf32>, index, f32) -> (memref<?x?x?xf32>, index)
  %rows = affine.apply affine_map<(d0) -> (d0)>(%r_size0)
  return %rows : index
}

// So does a callback in such a signature, whether or not any body here needs the size.
// EXPECT: ML301
// EXPECT: ML304
func.func private @each((memref<?x?x?xf32>, index) -> ())

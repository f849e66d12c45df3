// FLAGS: --pass-sizes
// A declaration and a public function gain every lost size, so that separately rewritten modules agree.
#tile = affine_map<(i, j) -> (j, i floordiv 4, i mod 4)>
// EXPECT: ML301
// EXPECT: ML304
func.func private @outside(memref<?x?xf32, #tile>, f32) -> memref<?x?xf32, #tile>

// EXPECT: ML304
func.func @relay(%m: memref<?x?xf32, #tile>, %k: f32) -> index {
  %c0 = arith.constant 0 : index
  %r = call @outside(%m, %k) : (memref<?x?xf32, #tile>, f32) -> memref<?x?xf32, #tile>
  %rows = memref.dim %r, %c0 : memref<?x?xf32, #tile>
  return %rows : index
}

// So does a callback in such a signature, whether or not any body here needs the size.
// EXPECT: ML301
// EXPECT: ML304
func.func private @each((memref<?x?xf32, #tile>) -> ())

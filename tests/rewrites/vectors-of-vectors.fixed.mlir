// LLVM wants a buffer to have as many axes as the vector that is loaded, even if that is one element.
!flat = memref<4x4xvector<2x4xf32>, strided<[8, 1]>>

func.func @too_few_axes(%m: !flat, %i: index) {
  // EXPECT: ML105
  %v = vector.load %m[%i, %i] : !flat, vector<2x4xf32>
  // EXPECT: ML105
  vector.store %v, %m[%i, %i] : !flat, vector<2x4xf32>
  return
}

func.func @enough_axes(%m: memref<6xvector<4xf32>>, %i: index) -> vector<4xf32> {
  %m_i0 = affine.apply affine_map<(d0) -> (d0 + 2)>(%i)
  %v = vector.load %m[%m_i0] : memref<6xvector<4xf32>>, vector<4xf32>
  return %v : vector<4xf32>
}

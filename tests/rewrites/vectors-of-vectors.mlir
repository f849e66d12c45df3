// LLVM wants a buffer to have as many axes as the vector that is loaded, even if that is one element.
!flat = memref<4x4xvector<2x4xf32>, strided<[8, 1]>>
!row = memref<4xvector<4xf32>, strided<[1], offset: 2>>

func.func @too_few_axes(%m: !flat, %i: index) {
  // EXPECT: ML105
  %v = vector.load %m[%i, %i] : !flat, vector<2x4xf32>
  // EXPECT: ML105
  vector.store %v, %m[%i, %i] : !flat, vector<2x4xf32>
  return
}

func.func @enough_axes(%m: !row, %i: index) -> vector<4xf32> {
  %v = vector.load %m[%i] : !row, vector<4xf32>
  return %v : vector<4xf32>
}

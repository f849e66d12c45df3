// Both types become memref<4x4xf32>, yet one copy would transpose.
func.func @repack(%from: memref<4x4xf32>, %to: memref<4x4xf32>) {
  affine.for %i = 0 to 16 {
    %element = affine.load %from[%i floordiv 4, %i mod 4] : memref<4x4xf32>
    affine.store %element, %to[%i mod 4, %i floordiv 4] : memref<4x4xf32>
  }
  return
}

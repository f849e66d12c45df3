// The unranked side may have any strides, so the result cannot be given another layout.
func.func @f(%any: memref<*xf32>) -> f32 {
  // EXPECT: ML104
  %m = memref.cast %any : memref<*xf32> to memref<4xf32, strided<[2]>>
  %v = affine.load %m[1] : memref<4xf32, strided<[2]>>
  return %v : f32
}

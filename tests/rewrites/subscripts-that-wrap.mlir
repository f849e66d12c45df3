func.func @overflow(%m: memref<16xf32, strided<[2]>>, %i: index) {
  %a = affine.load %m[%i + 4611686018427387904] : memref<16xf32, strided<[2]>>
  %b = affine.load %m[%i * 4611686018427387904] : memref<16xf32, strided<[2]>>
  return
}

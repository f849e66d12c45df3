func.func @overflow(%m: memref<31xf32>, %i: index) {
  %a = affine.load %m[%i * 2 - 9223372036854775807 - 1] : memref<31xf32>
  %b = affine.load %m[-%i * 4611686018427387904 * 2] : memref<31xf32>
  return
}

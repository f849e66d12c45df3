// UNREGISTERED
#tile = affine_map<(i) -> (i floordiv 4, i mod 4)>
func @old(%n: index, %i: index, %m: memref<2x3xf32, offset: 1, strides: [4, 1]>) -> index {
  %c0 = constant 0 : index
  %a = alloc(%n) : memref<?xf32, #tile>
  %v = load %m[%c0, %i] : memref<2x3xf32, offset: 1, strides: [4, 1]>
  store %v, %a[%i] : memref<?xf32, #tile>
  %rows = dim %m, %c0 : memref<2x3xf32, offset: 1, strides: [4, 1]>
  %columns = dim %m, 1 : memref<2x3xf32, offset: 1, strides: [4, 1]>
  dealloc %a : memref<?xf32, #tile>
  return %rows : index
}

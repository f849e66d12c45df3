// LAYOUTS-LEFT: none
func.func @views_with_plain_types(%m: memref<16xf32, strided<[1]>>) -> f32 {
  %half = memref.subview %m[0] [8] [1] : memref<16xf32, strided<[1]>> to memref<8xf32>
  %quarter = memref.subview %half[0] [4] [1] : memref<8xf32> to memref<4xf32>
  %pair = memref.subview %quarter[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  %v = affine.load %pair[1] : memref<2xf32, strided<[1], offset: 1>>
  return %v : f32
}

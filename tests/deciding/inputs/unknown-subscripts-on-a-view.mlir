// FLAGS: --remove-views
!row = memref<4xf32, strided<[1], offset: 4>>
func.func @f(%m: memref<8xf32>, %i: index) {
  %row = memref.subview %m[4] [4] [1] : memref<8xf32> to !row
  acme.touch %row[%i] : !row
  "acme.load"(%row, %i) : (!row, index) -> f32
  return
}

// FLAGS: --remove-aliases
!part = memref<2xf32, strided<[1], offset: 2>>
func.func @f(%c: i1, %a: memref<4xf32>, %b: memref<8xf32>) {
  %x = memref.subview %a[2] [2] [1] : memref<4xf32> to !part
  %y = memref.subview %b[2] [2] [1] : memref<8xf32> to !part
  %z = arith.select %c, %x, %y : !part
  return
}

// FLAGS: --remove-views
!any = memref<4xf32, strided<[?], offset: ?>>
func.func @f(%c: i1, %line: memref<4xf32>, %grid: memref<1x4xf32>) -> f32 {
  %a = memref.cast %line : memref<4xf32> to !any
  %row = memref.subview %grid[0, 0] [1, 4] [1, 1] : memref<1x4xf32> to memref<4xf32, strided<[1]>>
  %b = memref.cast %row : memref<4xf32, strided<[1]>> to !any
  %either = arith.select %c, %a, %b : !any
  %x = affine.load %either[1] : !any
  return %x : f32
}

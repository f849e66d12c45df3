// FLAGS: --remove-views
!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @f(%m: memref<8xf32>, %held: !tiled) -> f32 {
  "acme.scan"(%held) : (!tiled) -> ()
  %half = memref.subview %m[4] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 4>>
  %x = affine.load %half[1] : memref<4xf32, strided<[1], offset: 4>>
  return %x : f32
}

// A block op reads rows at the buffer's own pitch, so a window's offsets go into its indices.
// FLAGS: --remove-views --config {dir}/acme.toml
// CHECK: "acme.tile_load"{{.*}} : (memref<64x64xf32>, index, index)
!window = memref<16x16xf32, strided<[64, 1], offset: ?>>
func.func @f(%m: memref<64x64xf32>, %i: index) -> vector<8x8xf32> {
  %c0 = arith.constant 0 : index
  %w = memref.subview %m[%i, 16] [16, 16] [1, 1] : memref<64x64xf32> to !window
  %t = "acme.tile_load"(%w, %c0, %c0) : (!window, index, index) -> vector<8x8xf32>
  return %t : vector<8x8xf32>
}

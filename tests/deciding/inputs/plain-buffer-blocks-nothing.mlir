// FLAGS: --target emitc
!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @f(%m: memref<f32>, %free: !tiled) {
  "acme.scan"(%m) : (memref<f32>) -> ()
  return
}

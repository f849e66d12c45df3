// Both types become memref<4x4xf32>, yet one copy would transpose.
func.func @repack(%from: memref<4x4xf32>, %to: memref<4x4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%from : memref<4x4xf32>) outs(%to : memref<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

func.func @composed(%a: memref<2x4x4xf32>, %b: memref<4x8xf32>, %c: memref<8x4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d2, d0 * 4 + d1)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%a : memref<2x4x4xf32>) outs(%b : memref<4x8xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d1, d0)>], iterator_types = ["parallel", "parallel"]} ins(%b, %c : memref<4x8xf32>, memref<8x4xf32>) outs(%c : memref<8x4xf32>) attrs = {acme.keep} {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %add = arith.addf %in, %in_1 : f32
    linalg.yield %add : f32
  }
  return
}

// With one layout throughout, the order of the elements does not matter.
func.func @alike(%a: memref<2x4x4xf32>, %b: memref<2x4x4xf32>, %c: memref<8x4xf32>) {
  linalg.exp ins(%a : memref<2x4x4xf32>) outs(%b : memref<2x4x4xf32>)
  linalg.add ins(%c, %c : memref<8x4xf32>, memref<8x4xf32>) outs(%c : memref<8x4xf32>)
  linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%a : memref<2x4x4xf32>) outs(%b : memref<2x4x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

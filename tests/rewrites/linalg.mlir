#id = affine_map<(i, j) -> (i, j)>
#trait = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
!tiled = memref<4x8xf32, affine_map<(i, j) -> (j floordiv 4, i, j mod 4)>>
!columns = memref<4x8xf32, affine_map<(i, j) -> (j, i)>>
func.func @composed(%a: !tiled, %b: memref<4x8xf32>, %c: !columns) {
  linalg.generic #trait ins(%a : !tiled) outs(%b : memref<4x8xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  linalg.add {acme.keep} ins(%b, %c : memref<4x8xf32>, !columns) outs(%c : !columns)
  return
}

// With one layout throughout, the order of the elements does not matter.
func.func @alike(%a: !tiled, %b: !tiled, %c: !columns) {
  linalg.exp ins(%a : !tiled) outs(%b : !tiled)
  linalg.add ins(%c, %c : !columns, !columns) outs(%c : !columns)
  linalg.generic #trait ins(%a : !tiled) outs(%b : !tiled) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

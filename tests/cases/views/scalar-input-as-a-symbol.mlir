// WHAT: A scalar input is a loop variable, and the body takes it as a symbol.
// FLAGS: --remove-views

func.func @f(%a: memref<8xindex>) {
  %u = memref.subview %a[1] [6] [1] : memref<8xindex> to memref<6xindex, strided<[1], offset: 1>>
  affine.for %t = 0 to 4 {
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%t : index) outs(%u : memref<6xindex, strided<[1], offset: 1>>) {
  ^bb0(%s: index, %e: index):
    %j = affine.apply affine_map<()[s] -> (s + 1)>()[%s]
    linalg.yield %j : index
  }
  }
  return
}

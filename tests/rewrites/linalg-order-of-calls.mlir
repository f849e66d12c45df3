// Running over the new shape would reorder the calls.
!tiled = memref<8xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
#all = affine_map<(i) -> (i)>

func.func @next(%counter: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
  return %old : i32
}

func.func @call(%m: !tiled, %counter: memref<i32>) {
  linalg.generic {indexing_maps = [#all], iterator_types = ["parallel"]} outs(%m : !tiled) {
  ^bb0(%old: i32):
    %v = func.call @next(%counter) : (memref<i32>) -> i32
    linalg.yield %v : i32
  }
  return
}

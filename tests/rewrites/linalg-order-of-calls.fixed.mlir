// Running over the new shape would reorder the calls.

func.func @next(%counter: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
  return %old : i32
}

func.func @call(%m: memref<4x2xi32>, %counter: memref<i32>) {
  linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<4x2xi32>) {
  ^bb0(%old: i32):
    %v = func.call @next(%counter) : (memref<i32>) -> i32
    linalg.yield %v : i32
  }
  return
}

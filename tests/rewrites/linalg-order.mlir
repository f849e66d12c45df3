// A body with side effects keeps the order of its iterations.
// RESULT: 1
!swapped = memref<2x3xi32, affine_map<(i, j) -> (j, i)>>
!tiled = memref<8xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
#all = affine_map<(i) -> (i)>

memref.global constant @scale : memref<i32> = dense<3>
func.func @load(%m: !tiled) {
  linalg.generic {indexing_maps = [#all], iterator_types = ["parallel"]} outs(%m : !tiled) {
  ^bb0(%old: i32):
    %scale = memref.get_global @scale : memref<i32>
    %s = memref.load %scale[] : memref<i32>
    %v = arith.muli %old, %s : i32
    linalg.yield %v : i32
  }
  return
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %counter = memref.alloca() : memref<i32>
  memref.store %zero, %counter[] : memref<i32>
  %m = memref.alloc() : !swapped
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%m : !swapped) {
  ^bb0(%old: i32):
    %v = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
    linalg.yield %v : i32
  }
  %second = affine.load %m[0, 1] : !swapped
  return %second : i32
}

// A body with side effects keeps the order of its iterations.
// RESULT: 1

memref.global constant @scale : memref<i32> = dense<3>
func.func @load(%m: memref<4x2xi32>) {
  linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<4x2xi32>) {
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
  %m = memref.alloc() : memref<3x2xi32>
  linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<3x2xi32>) {
  ^bb0(%old: i32):
    %v = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
    linalg.yield %v : i32
  }
  %second = affine.load %m[1, 0] : memref<3x2xi32>
  return %second : i32
}

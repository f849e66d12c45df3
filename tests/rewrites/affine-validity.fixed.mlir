!columns = memref<?x?xi32, affine_map<(i, j) -> (j, i)>>
%c1 = arith.constant 1 : index
func.func @valid(%a: memref<4x4xi32>, %b: memref<?x?xi32>, %n: index) -> index {
  %zero = index.constant 0
  %both = "affine.load"(%a, %n) <{map = affine_map<()[s0] -> ((s0 * s0) floordiv 4, (s0 * s0) mod 4)>}> : (memref<4x4xi32>, index) -> i32
  affine.for %i loc("model.py":2:1) = 0 to 16 step 4 {
    %v = affine.vector_load %a[%i floordiv 4, %i mod 4] : memref<4x4xi32>, vector<4xi32>
  }
  %c1_1 = arith.constant 1 : index
  %rows = memref.dim %b, %c1_1 : memref<?x?xi32>
  return %rows : index
}

func.func @bound_by_a_varying_axis(%b: !columns) {
  affine.for %axis = 0 to 2 {
    // EXPECT: ML111
    %n = memref.dim %b, %axis : !columns
    affine.for %j = 0 to %n {
    }
  }
  return
}

!t = memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!columns = memref<?x?xi32, affine_map<(i, j) -> (j, i)>>
%c1 = arith.constant 1 : index
func.func @valid(%a: !t, %b: !columns, %n: index) -> index {
  %zero = index.constant 0
  %both = "affine.load"(%a, %n, %n) <{map = affine_map<(d)[s] -> (d * s)>}> : (!t, index, index) -> i32
  affine.for %i loc("model.py":2:1) = 0 to 16 step 4 {
    %v = affine.vector_load %a[%i] : !t, vector<4xi32>
  }
  %rows = memref.dim %b, %zero : !columns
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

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

func.func @bound_by_any_pure_op_of_it(%b: !columns, %most: index) {
  affine.for %axis = 0 to 2 {
    // EXPECT: ML111
    %n = memref.dim %b, %axis : !columns
    %bound = arith.minsi %n, %most : index
    affine.for %j = 0 to %bound {
    }
  }
  return
}

!rows = memref<?x4xf32, strided<[4, 1]>>
func.func @bound_through_a_cast(%rows: index) {
  %m = memref.alloc(%rows) : !rows
  %c0 = arith.constant 0 : index
  affine.for %k = 0 to 2 {
    // EXPECT: ML111
    %plain = memref.cast %m : !rows to memref<?x4xf32>
    %n = memref.dim %plain, %c0 : memref<?x4xf32>
    affine.for %i = 0 to %n {
    }
  }
  return
}

!tiles = memref<?xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @size_is_a_loop_variable() {
  %c0 = arith.constant 0 : index
  affine.for %k = 1 to 9 {
    %m = memref.alloc(%k) : !tiles
    %n = memref.dim %m, %c0 : !tiles
    %last = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
    %v = memref.load %m[%last] : !tiles
  }
  return
}

!even = memref<16xf32, strided<[2]>>
!part = memref<4xf32, strided<[2], offset: ?>>
func.func @offset_is_no_dimension(%m: !even) {
  %c0 = arith.constant 0 : index
  affine.for %k = 0 to 2 {
    %scratch = memref.alloca() : memref<4xf32>
    %four = memref.dim %scratch, %c0 : memref<4xf32>
    %o = affine.apply affine_map<(a, b) -> (a + b)>(%k, %four)
    %s = memref.subview %m[%o] [4] [1] : !even to !part
    %v = affine.load %s[1] : !part
  }
  return
}

!far = memref<1x4xf32, strided<[4611686018427387904, 2]>>
func.func @factor_past_64_bits(%m: !far, %i: index) {
  %v = affine.load %m[%i * 4, %i] : !far
  return
}

func.func @bound_through_a_cast_at_the_top(%rows: index) {
  %c0 = arith.constant 0 : index
  %m = memref.alloc(%rows) : !rows
  // EXPECT: ML111
  %plain = memref.cast %m : !rows to memref<?x4xf32>
  affine.for %k = 0 to 2 {
    %vague = memref.cast %plain : memref<?x4xf32> to memref<?x?xf32>
    %n = memref.dim %vague, %c0 : memref<?x?xf32>
    affine.for %i = 0 to %n {
    }
  }
  return
}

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

func.func @size_is_a_loop_variable() {
  %c0 = arith.constant 0 : index
  affine.for %k = 1 to 9 {
    %m_extent0 = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%k)
    %m_extent1 = affine.apply affine_map<() -> (4)>()
    %m = memref.alloc(%m_extent0, %m_extent1) : memref<?x?xf32>
    %c0_1 = arith.constant 0 : index
    %n = arith.addi %k, %c0_1 : index
    %last = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
    %m_i0 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%last)
    %m_i1 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%last)
    %v = memref.load %m[%m_i0, %m_i1] : memref<?x?xf32>
  }
  return
}

func.func @offset_is_no_dimension(%m: memref<31xf32>) {
  %c0 = arith.constant 0 : index
  affine.for %k = 0 to 2 {
    %scratch = memref.alloca() : memref<4xf32>
    %four = memref.dim %scratch, %c0 : memref<4xf32>
    %o = affine.apply affine_map<(a, b) -> (a + b)>(%k, %four)
    %s_i0 = affine.apply affine_map<(d0) -> (d0 * 2 + 2)>(%o)
    %v = memref.load %m[%s_i0] : memref<31xf32>
  }
  return
}

func.func @factor_past_64_bits(%m: memref<7xf32>, %i: index) {
  %v = affine.load %m[%i * 2] : memref<7xf32>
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

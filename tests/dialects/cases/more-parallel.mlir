// An async function takes a window, and returns a tiled buffer.
// FLAGS: --remove-views
// RESULT: 6
// LOWERING: async
!t = memref<16xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
!row = memref<4xi32, strided<[1], offset: ?>>
memref.global "private" @table : memref<2x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7]]>
async.func private @make(%row: !row) -> !async.value<!t> {
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : !t
  %v = memref.load %row[%c2] : !row
  memref.store %v, %m[%c2] : !t
  return %m : !t
}
async.func private @relay(%row: !row) -> !async.value<!t> {
  %made = async.call @make(%row) : (!row) -> !async.value<!t>
  %m = async.await %made : !async.value<!t>
  async.return %m : !t
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %i = arith.addi %c0, %c1 : index
  %table = memref.get_global @table : memref<2x4xi32>
  %row = memref.subview %table[%i, 0] [1, 4] [1, 1] : memref<2x4xi32> to !row
  %made = async.call @relay(%row) : (!row) -> !async.value<!t>
  %m = async.await %made : !async.value<!t>
  %r = affine.load %m[2] : !t
  return %r : i32
}

// -----
// No size travels inside a value.
// STAYS: ML108
!t = memref<?xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @f(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %t, %made = async.execute -> !async.value<!t> {
    %m = memref.alloc(%n) : !t
    async.yield %m : !t
  }
  %m = async.await %made : !async.value<!t>
  %size = memref.dim %m, %c0 : !t
  return %size : index
}

// -----
// Recipes, clauses and the arguments of regions change together.
// CHECK: memref<4x4xi32>, tensor<4x4xi32>)
// CHECK: memref<3x2xi32>, memref<3x2xi32>)
!t = memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!u = memref<2x3xi32, affine_map<(i, j) -> (j, i)>>
omp.private {type = firstprivate} @own : !t init {
^bb0(%a: !t, %b: !t):
  %n = memref.alloc() : !t
  omp.yield(%n : !t)
} copy {
^bb0(%a: !t, %b: !t):
  memref.copy %a, %b : !t to !t
  omp.yield(%b : !t)
}
omp.private {type = private} @other : !u
omp.declare_reduction @sum : !u init {
^bb0(%a: !u):
  %n = memref.alloc() : !u
  omp.yield(%n : !u)
} combiner {
^bb0(%a: !u, %b: !u):
  linalg.add ins(%a, %b : !u, !u) outs(%a : !u)
  omp.yield(%a : !u)
}
acc.private.recipe @scratch : !t init {
^bb0(%a: !t):
  %n = memref.alloca() : !t
  acc.yield %n : !t
}
func.func @f(%m: !t, %k: !u, %i: index, %v: i32, %go: i1) {
  omp.parallel if(%go) num_threads(%v : i32) private(@own %m -> %p, @other %k -> %q : !t, !u) {
    memref.store %v, %p[%i] : !t
    memref.store %v, %q[%i, %i] : !u
    omp.flush(%p : !t)
    omp.terminator
  }
  omp.parallel reduction(byref @sum %k -> %r : !u) {
    omp.task depend(taskdependin -> %m : !t) {
      omp.terminator
    }
    omp.terminator
  }
  %mapped = omp.map.info var_ptr(%m : !t, tensor<16xi32>) map_clauses(tofrom) capture(ByRef) -> !t
  %also = omp.map.info var_ptr(%k : !u, !u) map_clauses(to) capture(ByRef) -> !u
  omp.target map_entries(%mapped -> %there : !t) {
    %c5 = arith.constant 5 : index
    %x = memref.load %there[%c5] : !t
    omp.terminator
  }
  %d = acc.copyin varPtr(%m : !t) -> !t {name = "m"}
  %own = acc.private varPtr(%m : !t) recipe(@scratch) -> !t
  acc.parallel dataOperands(%d : !t) private(%own : !t) {
    memref.store %v, %d[%i] : !t
    acc.loop control(%j : index) = (%i : index) to (%i : index) step (%i : index) {
      memref.store %v, %own[%j] : !t
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%d : !t) to varPtr(%m : !t)
  return
}

// -----
// Bounds count along the old axes.
// STAYS: ML111
!t = memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @f(%m: !t, %i: index) {
  %b = acc.bounds lowerbound(%i : index) upperbound(%i : index)
  %d = acc.copyin varPtr(%m : !t) bounds(%b) -> !t
  acc.delete accPtr(%d : !t)
  return
}

// -----
// A recipe stays with a clause that stays.
// FLAGS: --selective
// STAYS: ML101
!t = memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
omp.private {type = private} @own : !t
func.func @f(%m: !t) {
  omp.parallel private(@own %m -> %p : !t) {
    "acme.scan"(%p) : (!t) -> ()
    omp.terminator
  }
  return
}

// -----
// The bounds of a loop nest, and indices that are put together and taken apart, prove that lanes stay in a tile.
!t = memref<64xi32, affine_map<(i) -> (i floordiv 8, i mod 8)>>
func.func @f(%m: !t, %v: vector<4xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  omp.wsloop {
    omp.loop_nest (%i, %j) : index = (%c0, %c0) to (%n, %c5) step (%c1, %c1) collapse(2) {
      %at = affine.linearize_index disjoint [%i, %j] by (8, 8) : index
      vector.transfer_write %v, %m[%at] {in_bounds = [true]} : vector<4xi32>, !t
      omp.yield
    }
  }
  scf.forall (%i, %k) in (%n, 3) {
    %parts:2 = affine.delinearize_index %i into (5) : index, index
    %at = affine.linearize_index [%parts#0, %parts#1] by (8) : index
    vector.transfer_write %v, %m[%at] {in_bounds = [true]} : vector<4xi32>, !t
    %also = affine.linearize_index [%i, %k] by (%n, 8) : index
    vector.transfer_write %v, %m[%also] {in_bounds = [true]} : vector<4xi32>, !t
  }
  return
}

// -----
// An inclusive bound is one more.
// STAYS: ML105
!t = memref<64xi32, affine_map<(i) -> (i floordiv 8, i mod 8)>>
func.func @f(%m: !t, %v: vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  omp.wsloop {
    omp.loop_nest (%i) : index = (%c0) to (%c5) inclusive step (%c1) {
      vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<4xi32>, !t
      omp.yield
    }
  }
  return
}

// -----
// A loop that runs down is not an empty one.
// STAYS: ML105
!t = memref<64xi32, affine_map<(i) -> (i floordiv 8, i mod 8)>>
func.func @f(%m: !t, %v: vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %down = arith.constant -1 : index
  %c7 = arith.constant 7 : index
  omp.wsloop {
    omp.loop_nest (%i) : index = (%c7) to (%c0) step (%down) {
      vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<4xi32>, !t
      omp.yield
    }
  }
  return
}

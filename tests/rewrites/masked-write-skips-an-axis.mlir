// The rows of a tile are two physical axes apart, and the last tiles overhang.
// LAYOUTS-LEFT: none
// RESULT: 636
!tiled = memref<3x6xi32, affine_map<(i, j) -> (i floordiv 2, i mod 2, j floordiv 4, j mod 4)>>
func.func @main() -> i32 {
  %m = memref.alloc() : !tiled
  %tile = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : vector<2x4xi32>
  %nines = arith.constant dense<9> : vector<2x4xi32>
  %corner = vector.constant_mask [2, 1] : vector<2x4xi1>
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 3 step 2 {
    affine.for %j = 0 to 6 step 4 {
      vector.transfer_write %tile, %m[%i, %j] : vector<2x4xi32>, !tiled
    }
    vector.transfer_write %nines, %m[%i, %c0], %corner {in_bounds = [false, true]} : vector<2x4xi32>, !tiled
  }
  vector.transfer_write %tile, %m[%c0, %c0], %corner {in_bounds = [true, true]} : vector<2x4xi32>, !tiled
  %zero = arith.constant 0 : i32
  %sum = affine.for %k = 0 to 18 iter_args(%so_far = %zero) -> i32 {
    %v = affine.load %m[%k floordiv 6, %k mod 6] : !tiled
    %weight = arith.index_cast %k : index to i32
    %term = arith.muli %v, %weight : i32
    %next = arith.addi %so_far, %term : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

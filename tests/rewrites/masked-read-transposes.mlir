// The read overhangs, transposes, and would skip the axis of the tiles.
// LAYOUTS-LEFT: none
// RESULT: 1
!tiled = memref<2x3xi32, affine_map<(i, j) -> (i, j floordiv 2, j mod 2)>>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %pad = arith.constant 0 : i32
  %m = memref.alloc() : !tiled
  linalg.fill ins(%one : i32) outs(%m : !tiled)
  %tile = vector.transfer_read %m[%c0, %c2], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : !tiled, vector<2x2xi32>
  %inside = vector.extract %tile[0, 1] : i32 from vector<2x2xi32>
  return %inside : i32
}

// The read overhangs, transposes, and would skip the axis of the tiles.
// LAYOUTS-LEFT: none
// RESULT: 1
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %pad = arith.constant 0 : i32
  %m = memref.alloc() : memref<2x2x2xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<2x2x2xi32>)
  %c2_1 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %lanes = affine.apply affine_map<(d0) -> (-d0 + 3)>(%c2)
  %mask = vector.create_mask %c2_1, %c1, %lanes : vector<2x1x2xi1>
  %m_i1 = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%c2)
  %m_i2 = affine.apply affine_map<(d0) -> (d0 mod 2)>(%c2)
  %tile_wide = vector.transfer_read %m[%c0, %m_i1, %m_i2], %pad, %mask {permutation_map = affine_map<(d0, d1, d2) -> (d1, d2, d0)>} : memref<2x2x2xi32>, vector<1x2x2xi32>
  %tile = vector.shape_cast %tile_wide : vector<1x2x2xi32> to vector<2x2xi32>
  %inside = vector.extract %tile[0, 1] : i32 from vector<2x2xi32>
  return %inside : i32
}

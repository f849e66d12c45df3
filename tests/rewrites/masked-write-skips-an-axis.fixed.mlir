// The rows of a tile are two physical axes apart, and the last tiles overhang.
// LAYOUTS-LEFT: none
// RESULT: 636
func.func @main() -> i32 {
  %m = memref.alloc() : memref<2x2x2x4xi32>
  %tile = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : vector<2x4xi32>
  %nines = arith.constant dense<9> : vector<2x4xi32>
  %corner = vector.constant_mask [2, 1] : vector<2x4xi1>
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 3 step 2 {
    affine.for %j = 0 to 6 step 4 {
      %tile_wide = vector.shape_cast %tile : vector<2x4xi32> to vector<2x1x4xi32>
      %lanes = affine.apply affine_map<(d0) -> (-d0 + 3)>(%i)
      %c1 = arith.constant 1 : index
      %lanes_1 = affine.apply affine_map<(d0) -> (-d0 + 6)>(%j)
      %mask = vector.create_mask %lanes, %c1, %lanes_1 : vector<2x1x4xi1>
      %m_i0 = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%i)
      %m_i1 = affine.apply affine_map<(d0) -> (d0 mod 2)>(%i)
      %m_i2 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%j)
      %m_i3 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%j)
      vector.transfer_write %tile_wide, %m[%m_i0, %m_i1, %m_i2, %m_i3], %mask : vector<2x1x4xi32>, memref<2x2x2x4xi32>
    }
    %nines_wide = vector.shape_cast %nines : vector<2x4xi32> to vector<2x1x4xi32>
    %corner_wide = vector.shape_cast %corner : vector<2x4xi1> to vector<2x1x4xi1>
    %lanes_2 = affine.apply affine_map<(d0) -> (-d0 + 3)>(%i)
    %c1_1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %mask_1 = vector.create_mask %lanes_2, %c1_1, %c4 : vector<2x1x4xi1>
    %mask_2 = arith.andi %corner_wide, %mask_1 : vector<2x1x4xi1>
    %m_i0_1 = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%i)
    %m_i1_1 = affine.apply affine_map<(d0) -> (d0 mod 2)>(%i)
    %m_i2_1 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%c0)
    %m_i3_1 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%c0)
    vector.transfer_write %nines_wide, %m[%m_i0_1, %m_i1_1, %m_i2_1, %m_i3_1], %mask_2 {in_bounds = [false, false, true]} : vector<2x1x4xi32>, memref<2x2x2x4xi32>
  }
  %tile_wide_1 = vector.shape_cast %tile : vector<2x4xi32> to vector<2x1x4xi32>
  %corner_wide_1 = vector.shape_cast %corner : vector<2x4xi1> to vector<2x1x4xi1>
  %m_i0_2 = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%c0)
  %m_i1_2 = affine.apply affine_map<(d0) -> (d0 mod 2)>(%c0)
  %m_i2_2 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%c0)
  %m_i3_2 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%c0)
  vector.transfer_write %tile_wide_1, %m[%m_i0_2, %m_i1_2, %m_i2_2, %m_i3_2], %corner_wide_1 {in_bounds = [true, true, true]} : vector<2x1x4xi32>, memref<2x2x2x4xi32>
  %zero = arith.constant 0 : i32
  %sum = affine.for %k = 0 to 18 iter_args(%so_far = %zero) -> i32 {
    %v = affine.load %m[(%k floordiv 6) floordiv 2, (%k floordiv 6) mod 2, (%k mod 6) floordiv 4, (%k mod 6) mod 4] : memref<2x2x2x4xi32>
    %weight = arith.index_cast %k : index to i32
    %term = arith.muli %v, %weight : i32
    %next = arith.addi %so_far, %term : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

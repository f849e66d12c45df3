// Lanes past the logical edge are masked, and lanes along a transposed axis become the innermost.
!columns = memref<4x6xf32, affine_map<(i, j) -> (j, i)>>
func.func @edges(%m: memref<20xf32>, %t: memref<6x4xf32>, %i: index, %j: index, %mask: vector<4xi1>) {
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %t[%j, %i], %pad {permutation_map = affine_map<(d0, d1) -> (d1)>} : memref<6x4xf32>, vector<4xf32>
  %lanes = affine.apply affine_map<(d0) -> (-d0 + 6)>(%j)
  %mask_1 = vector.create_mask %lanes : vector<4xi1>
  %m_i0 = affine.apply affine_map<(d0, d1) -> (d0 * 7 + d1)>(%i, %j)
  vector.transfer_write %v, %m[%m_i0], %mask_1 : vector<4xf32>, memref<20xf32>
  %lanes_1 = affine.apply affine_map<(d0) -> (-d0 + 6)>(%j)
  %mask_2 = vector.create_mask %lanes_1 : vector<4xi1>
  %mask_3 = arith.andi %mask, %mask_2 : vector<4xi1>
  %m_i0_1 = affine.apply affine_map<(d0, d1) -> (d0 * 7 + d1)>(%i, %j)
  vector.transfer_write %v, %m[%m_i0_1], %mask_3 : vector<4xf32>, memref<20xf32>
  return
}

func.func @across(%t: !columns, %i: index, %pad: f32) -> vector<4xf32> {
  // EXPECT: ML105
  %v = vector.transfer_read %t[%i, %i], %pad : !columns, vector<4xf32>
  return %v : vector<4xf32>
}

// Three levels of tiling are still within the limit on a proof.
func.func @nested_tiles(%m: memref<1x2x4x5x1x4xi32>, %j: index, %pad: i32) {
  affine.for %i = 0 to 1 step 2 {
    %m_i0 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
    %m_i1 = affine.apply affine_map<(d0) -> ((d0 mod 4) floordiv 3)>(%i)
    %m_i4 = affine.apply affine_map<(d0) -> (((d0 mod 4) mod 3) floordiv 4)>(%i)
    %m_i5 = affine.apply affine_map<(d0) -> (((d0 mod 4) mod 3) mod 4)>(%i)
    %v = vector.transfer_read %m[%m_i0, %m_i1, %j, %j, %m_i4, %m_i5], %pad {permutation_map = affine_map<(d0, d1, d2, d3, d4, d5) -> (d5)>} : memref<1x2x4x5x1x4xi32>, vector<2xi32>
  }
  return
}

!split = memref<2x8xi32, affine_map<(i, j) -> (i, j floordiv 4, j mod 4)>>
func.func @skips_an_axis_under_a_mask(%m: !split, %v: vector<2x4xi32>, %mask: vector<2x4xi1>) {
  %c0 = arith.constant 0 : index
  vector.mask %mask {
    // EXPECT: ML105
    vector.transfer_write %v, %m[%c0, %c0] {in_bounds = [true, true]} : vector<2x4xi32>, !split
  } : vector<2x4xi1>
  return
}

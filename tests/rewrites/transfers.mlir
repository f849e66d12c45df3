// Lanes past the logical edge are masked, and lanes along a transposed axis become the innermost.
!pitched = memref<3x6xf32, strided<[7, 1]>>
!columns = memref<4x6xf32, affine_map<(i, j) -> (j, i)>>
func.func @edges(%m: !pitched, %t: !columns, %i: index, %j: index, %mask: vector<4xi1>) {
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %t[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (i)>} : !columns, vector<4xf32>
  vector.transfer_write %v, %m[%i, %j] : vector<4xf32>, !pitched
  vector.transfer_write %v, %m[%i, %j], %mask : vector<4xf32>, !pitched
  return
}

func.func @across(%t: !columns, %i: index, %pad: f32) -> vector<4xf32> {
  // EXPECT: ML105
  %v = vector.transfer_read %t[%i, %i], %pad : !columns, vector<4xf32>
  return %v : vector<4xf32>
}

// Three levels of tiling are still within the limit on a proof.
!deep = memref<2x4x5xi32, affine_map<(i, j, k) -> (i floordiv 4, (i mod 4) floordiv 3, j, k,
                                                   ((i mod 4) mod 3) floordiv 4, ((i mod 4) mod 3) mod 4)>>
func.func @nested_tiles(%m: !deep, %j: index, %pad: i32) {
  affine.for %i = 0 to 1 step 2 {
    %v = vector.transfer_read %m[%i, %j, %j], %pad {permutation_map = affine_map<(i, j, k) -> (i)>} : !deep, vector<2xi32>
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

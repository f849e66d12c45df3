!bits = memref<2x4xi1, affine_map<(i, j) -> (i, j floordiv 4, j mod 4)>>
func.func @mask_of_the_same_type(%m: memref<2x1x4xi1>, %mask: vector<2x2xi1>, %pad: i1) -> vector<2x2xi1> {
  %c0 = arith.constant 0 : index
  %mask_wide = vector.shape_cast %mask : vector<2x2xi1> to vector<2x1x2xi1>
  %m_i1 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%c0)
  %m_i2 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%c0)
  %v_wide = vector.transfer_read %m[%c0, %m_i1, %m_i2], %pad, %mask_wide : memref<2x1x4xi1>, vector<2x1x2xi1>
  %v = vector.shape_cast %v_wide : vector<2x1x2xi1> to vector<2x2xi1>
  return %v : vector<2x2xi1>
}

// LLVM packs lanes of i1 only along the last axis.
func.func @transposed(%m: !bits, %mask: vector<2x2xi1>, %pad: i1) -> vector<2x2xi1> {
  %c0 = arith.constant 0 : index
  // EXPECT: ML105
  %v = vector.transfer_read %m[%c0, %c0], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : !bits, vector<2x2xi1>
  return %v : vector<2x2xi1>
}

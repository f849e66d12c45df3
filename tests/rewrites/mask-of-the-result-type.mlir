!bits = memref<2x4xi1, affine_map<(i, j) -> (i, j floordiv 4, j mod 4)>>
func.func @mask_of_the_same_type(%m: !bits, %mask: vector<2x2xi1>, %pad: i1) -> vector<2x2xi1> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %pad, %mask : !bits, vector<2x2xi1>
  return %v : vector<2x2xi1>
}

// LLVM packs lanes of i1 only along the last axis.
func.func @transposed(%m: !bits, %mask: vector<2x2xi1>, %pad: i1) -> vector<2x2xi1> {
  %c0 = arith.constant 0 : index
  // EXPECT: ML105
  %v = vector.transfer_read %m[%c0, %c0], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : !bits, vector<2x2xi1>
  return %v : vector<2x2xi1>
}

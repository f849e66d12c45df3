// A stencil's halo starts at column -1, with that lane masked off.
// FLAGS: --selective
!tiled = memref<4x4xi32, affine_map<(i, j) -> (i floordiv 2, j floordiv 4, i mod 2, j mod 4)>>
!padded = memref<4x4xi32, strided<[8, 1]>>

func.func @halo(%loaded: !tiled, %stored: !tiled, %read: !tiled, %wrapped: !tiled, %rows: !padded,
                %mask: vector<4xi1>, %v: vector<4xi32>, %zero: i32) {
  %c2 = arith.constant 2 : index
  %left = arith.constant -1 : index
  // EXPECT: ML105
  %a = vector.maskedload %loaded[%c2, %left], %mask, %v : !tiled, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // EXPECT: ML105
  vector.maskedstore %stored[%c2, %left], %mask, %v : !tiled, vector<4xi1>, vector<4xi32>
  // EXPECT: ML105
  %b = vector.transfer_read %read[%c2, %left], %zero, %mask : !tiled, vector<4xi32>
  %c = vector.mask %mask {
    // EXPECT: ML105
    vector.transfer_read %wrapped[%c2, %left], %zero {in_bounds = [true]} : !tiled, vector<4xi32>
  } : vector<4xi1> -> vector<4xi32>
  %d = vector.maskedload %rows[%c2, %left], %mask, %v : !padded, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return
}

// A whole tile before the start has no lane that could be on.
func.func @aligned(%m: !tiled, %tile: index, %mask: vector<4xi1>, %v: vector<4xi32>) {
  %c2 = arith.constant 2 : index
  %j = affine.apply affine_map<(t) -> (t * 4)>(%tile)
  vector.maskedstore %m[%c2, %j], %mask, %v : !tiled, vector<4xi1>, vector<4xi32>
  return
}

!bytes = memref<16xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @lanes_wider_than_elements(%m: !bytes, %pad: i8) {
  %c0 = arith.constant 0 : index
  // EXPECT: ML111
  %v = vector.transfer_read %m[%c0], %pad {in_bounds = [true]} : !bytes, vector<4xi32>
  return
}

// An scf induction variable is no affine dimension, so the affine access becomes a plain one.
!base = memref<6x8xf32, strided<[10, 1]>>
!row = memref<4xf32, strided<[2], offset: ?>>
!comb = memref<2xf32, strided<[?], offset: ?>>
func.func @rows(%m: !base, %x: f32, %stride: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %r = %c0 to %c6 step %c1 {
    %row = memref.subview %m[%r, 0] [1, 4] [1, 2] : !base to !row  // every other column
    affine.store %x, %row[3] : !row
    %comb = memref.subview %row[1] [2] [%stride] : !row to !comb
    memref.store %x, %comb[%r] : !comb
  }
  affine.for %r = 0 to 6 {
    %row = memref.subview %m[%r, 0] [1, 4] [1, 2] : !base to !row
    affine.store %x, %row[3] : !row
  }
  return
}

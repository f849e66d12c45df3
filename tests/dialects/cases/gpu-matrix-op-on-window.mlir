// A matrix fragment is loaded from one stage of a double buffer in shared memory. It cannot run on a host.
// FLAGS: --remove-views
// NEXT: --canonicalize
// NEXT-NOT: memref\.subview|strided<
!stage = memref<16x64xf16, strided<[64, 1], offset: ?>, 3>
func.func @fragment(%stages: memref<2x16x64xf16, 3>, %k: index, %lane: index) -> vector<2x2xf16> {
  %c8 = arith.constant 8 : index
  %stage = memref.subview %stages[%k, 0, 0] [1, 16, 64] [1, 1, 1] : memref<2x16x64xf16, 3> to !stage
  %f = nvgpu.ldmatrix %stage[%lane, %c8] {numTiles = 2 : i32, transpose = true} : !stage -> vector<2x2xf16>
  return %f : vector<2x2xf16>
}

// A direct load from a tile of global memory into a window of LDS.
// FLAGS: --remove-views
!lds = memref<64x64xf16, #gpu.address_space<workgroup>>
!half = memref<32x64xf16, strided<[64, 1], offset: 2048>, #gpu.address_space<workgroup>>
!tile = memref<32x64xf16, strided<[256, 1], offset: ?>>
func.func @stage(%g: memref<256x256xf16>, %lds: !lds, %i: index, %j: index, %lane: index) -> vector<4xf16> {
  %c0 = arith.constant 0 : index
  %from = memref.subview %g[%i, %j] [32, 64] [1, 1] : memref<256x256xf16> to !tile
  %to = memref.subview %lds[32, 0] [32, 64] [1, 1] : !lds to !half
  amdgpu.gather_to_lds %from[%lane, %c0], %to[%c0, %c0] : vector<2xf16>, !tile, !half
  amdgpu.lds_barrier
  %v = amdgpu.transpose_load %to[%lane, %c0] : !half -> vector<4xf16>
  return %v : vector<4xf16>
}

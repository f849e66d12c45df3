// An asynchronous copy from a tile of global memory into one stage of a multi-buffer.
// FLAGS: --remove-views
// CHECK: nvgpu.device_async_copy {{.*}} : memref<128x128xf16> to memref<3x32x32xf16, #gpu.address_space<workgroup>>
!stages = memref<3x32x32xf16, #gpu.address_space<workgroup>>
!stage = memref<32x32xf16, strided<[32, 1], offset: ?>, #gpu.address_space<workgroup>>
!tile = memref<32x32xf16, strided<[128, 1], offset: ?>>
func.func @prefetch(%g: memref<128x128xf16>, %s: !stages, %k: index, %stage: index, %row: index) {
  %c8 = arith.constant 8 : index
  %from = memref.subview %g[32, %k] [32, 32] [1, 1] : memref<128x128xf16> to !tile
  %to = memref.subview %s[%stage, 0, 0] [1, 32, 32] [1, 1, 1] : !stages to !stage
  %t = nvgpu.device_async_copy %from[%row, %c8], %to[%row, %c8], 8 : !tile to !stage
  %group = nvgpu.device_async_create_group %t
  nvgpu.device_async_wait %group
  return
}

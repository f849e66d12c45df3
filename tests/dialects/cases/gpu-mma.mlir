// Fragments of tiles. The view's offsets go into the indices; leadDimension counts elements in memory and stays.
// FLAGS: --remove-views
// CHECK: gpu.subgroup_mma_load_matrix {{.*}}leadDimension = 64 : index{{.*}} : memref<64x64xf16>
// CHECK: gpu.subgroup_mma_store_matrix {{.*}}leadDimension = 64 : index{{.*}}, memref<64x64xf16>
!tile = memref<32x32xf16, strided<[64, 1], offset: ?>>
func.func private @move(%from: !tile, %to: !tile) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %f = gpu.subgroup_mma_load_matrix %from[%c16, %c0] {leadDimension = 64 : index} : !tile -> !gpu.mma_matrix<16x16xf16, "COp">
  gpu.subgroup_mma_store_matrix %f, %to[%c0, %c16] {leadDimension = 64 : index} : !gpu.mma_matrix<16x16xf16, "COp">, !tile
  return
}
func.func @block(%a: memref<64x64xf16>, %c: memref<64x64xf16>, %i: index, %j: index) {
  %x = memref.subview %a[%i, %j] [32, 32] [1, 1] : memref<64x64xf16> to !tile
  %y = memref.subview %c[%j, %i] [32, 32] [1, 1] : memref<64x64xf16> to !tile
  call @move(%x, %y) : (!tile, !tile) -> ()
  return
}

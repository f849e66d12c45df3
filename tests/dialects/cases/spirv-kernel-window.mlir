// A launch region works on one row, picked at run time, and must become a SPIR-V kernel.
// FLAGS: --remove-views
// LOWERING: gpu-on-cpu
// RESULT: 67276
// NEXT: --lower-affine --gpu-launch-sink-index-computations --gpu-kernel-outlining --spirv-attach-target="ver=v1.0 caps=Shader exts=SPV_KHR_storage_buffer_storage_class" --test-spirv-entry-point-abi=workgroup-size=8,1,1 --convert-gpu-to-spirv
// NEXT-HAS: spirv\.func
!row = memref<8xi32, strided<[1], offset: ?>>
func.func @double_row(%table: memref<6x8xi32>, %r: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %row = memref.subview %table[%r, 0] [1, 8] [1, 1] : memref<6x8xi32> to !row
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %v = memref.load %row[%tx] : !row
    %d = arith.addi %v, %v : i32
    memref.store %d, %row[%tx] : !row
    gpu.terminator
  }
  return
}
func.func @main() -> i32 {
  %c4 = arith.constant 4 : index
  %table = memref.alloc() : memref<6x8xi32>
  affine.for %table_0 = 0 to 6 {
    affine.for %table_1 = 0 to 8 {
      %table_n = affine.apply affine_map<(d0, d1) -> (d0 * 11 + d1 * 3 + 1)>(%table_0, %table_1)
      %table_v = arith.index_cast %table_n : index to i32
      memref.store %table_v, %table[%table_0, %table_1] : memref<6x8xi32>
    }
  }
  call @double_row(%table, %c4) : (memref<6x8xi32>, index) -> ()
  %sum_cell = memref.alloca() : memref<1xi32>
  %sum_z = arith.constant 0 : i32
  affine.store %sum_z, %sum_cell[0] : memref<1xi32>
  affine.for %sum0 = 0 to 6 {
    affine.for %sum1 = 0 to 8 {
      %sum_x = memref.load %table[%sum0, %sum1] : memref<6x8xi32>
      %sum_n = affine.apply affine_map<(d0, d1) -> (d0 * 7 + d1 * 1 + 1)>(%sum0, %sum1)
      %sum_w = arith.index_cast %sum_n : index to i32
      %sum_p = arith.muli %sum_x, %sum_w : i32
      %sum_a = affine.load %sum_cell[0] : memref<1xi32>
      %sum_b = arith.addi %sum_a, %sum_p : i32
      affine.store %sum_b, %sum_cell[0] : memref<1xi32>
    }
  }
  %sum = affine.load %sum_cell[0] : memref<1xi32>
  return %sum : i32
}

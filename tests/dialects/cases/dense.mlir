// A library op takes a pointer and a shape. Its input is the right half of each row, so it needs a dense copy.
// FLAGS: --remove-views --config {dir}/acme.toml
// LOWERING: acme
// RESULT: 140752
!right = memref<3x4xi32, strided<[8, 1], offset: 4>>
func.func @main() -> i32 {
  %both = memref.alloc() : memref<3x8xi32>
  affine.for %both_0 = 0 to 3 {
    affine.for %both_1 = 0 to 8 {
      %both_n = affine.apply affine_map<(d0, d1) -> (d0 * 11 + d1 * 3 + 1)>(%both_0, %both_1)
      %both_v = arith.index_cast %both_n : index to i32
      memref.store %both_v, %both[%both_0, %both_1] : memref<3x8xi32>
    }
  }
  %right = memref.subview %both[0, 4] [3, 4] [1, 1] : memref<3x8xi32> to !right
  %out = memref.alloc() : memref<3x4xi32>
  "acme.square"(%right, %out) : (!right, memref<3x4xi32>) -> ()
  %sum_cell = memref.alloca() : memref<1xi32>
  %sum_z = arith.constant 0 : i32
  affine.store %sum_z, %sum_cell[0] : memref<1xi32>
  affine.for %sum0 = 0 to 3 {
    affine.for %sum1 = 0 to 4 {
      %sum_x = memref.load %out[%sum0, %sum1] : memref<3x4xi32>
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

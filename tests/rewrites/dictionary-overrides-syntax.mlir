// MLIR takes these attributes instead of what the custom syntax says.
// BY-NAME
#swap = affine_map<(i, j) -> (j, i)>
!t = memref<2x2xi32, #swap>
// EXPECT: ML111
memref.global @a : !t {initial_value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>}
func.func @main() -> i32 {
  // EXPECT: ML102
  %a = memref.get_global @a : !t
  %x = affine.load %a[0, 1] : !t
  return %x : i32
}

func.func @segments(%n: index) {
  // EXPECT: ML111
  %m = memref.alloc(%n) {operandSegmentSizes = array<i32: 1, 0>} : memref<?xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return
}

func.func @constant(%m: memref<2x3xi32, #swap>) -> index {
  %one = arith.constant {value = 1 : index} 0 : index
  %size = memref.dim %m, %one : memref<2x3xi32, #swap>
  return %size : index
}

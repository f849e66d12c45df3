// krnl.memset may take the new type only if it is meant to set the padding, or there is none.
// FLAGS: --selective
// UNREGISTERED

#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @f(%padded: memref<2x4xf32>, %whole: memref<2x4xf32>, %kept: memref<6xf32, #tiles>, %v: f32) {
  %weights = "krnl.global"() {name = "w", shape = [2, 4], value = dense_resource<w> : tensor<32xi8>} : () -> memref<2x4xf32>
  krnl.memset %padded, %v {delayed = true} : memref<2x4xf32>
  "krnl.memset"(%padded, %v) <{delayed = true}> : (memref<2x4xf32>, f32) -> ()
  krnl.memset %whole, %v : memref<2x4xf32>
  // EXPECT: ML111
  krnl.memset %kept, %v {delayed = false} : memref<6xf32, #tiles>
  // EXPECT: ML111
  "krnl.memset"(%kept, %v) : (memref<6xf32, #tiles>, f32) -> ()
  return
}

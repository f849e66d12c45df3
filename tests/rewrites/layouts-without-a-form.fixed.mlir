// A layout with no identity form hides its uses, blocks nothing, and takes no credit from another fix.
!loose = memref<4xf32, strided<[?]>>
!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
// EXPECT: ML202
func.func @used(%m: !loose, %t: memref<2x4xf32>) {
  "acme.scan"(%m) : (!loose) -> ()
  return
}
func.func @viewed(%plain: memref<8xf32>, %i: index) {
  // EXPECT: ML205
  %v = memref.subview %plain[%i] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  // EXPECT: ML102
  %t = "acme.receive"() : () -> !tiled
  return
}
// EXPECT: ML202
func.func @beside(%m: !loose) {
  // EXPECT: ML102
  %t = "acme.receive"() : () -> !tiled
  return
}

// UNREGISTERED
!t = memref<6xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
// EXPECT: ML305
func.func @in_an_attribute(%a: !t {acme.original = !t}) {
  return
}
func.func @unexpected_result(%a: !t, %i: index) {
  // EXPECT: ML111
  %0 = "krnl.load"(%a, %i) : (!t, index) -> !t
  return
}

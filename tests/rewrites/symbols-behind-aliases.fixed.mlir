// BY-NAME
#callee = @callee
#weights = @weights
#nested = {what = #weights}
!t = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

func.func private @callee(%m: memref<2x4xf32>) {
  return
}
func.func @caller(%m: memref<2x4xf32>) {
  "func.call"(%m) <{callee = #callee}> : (memref<2x4xf32>) -> ()
  return
}

memref.global @weights : !t = dense<1.0>
func.func @mentions_no_layout() {
  // EXPECT: ML112
  "acme.dump"() {options = #nested} : () -> ()
  return
}

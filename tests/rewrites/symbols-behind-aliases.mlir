// BY-NAME
#callee = @callee
#weights = @weights
#nested = {what = #weights}
!t = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

func.func private @callee(%m: !t) {
  return
}
func.func @caller(%m: !t) {
  "func.call"(%m) <{callee = #callee}> : (!t) -> ()
  return
}

memref.global @weights : !t = dense<1.0>
func.func @mentions_no_layout() {
  // EXPECT: ML112
  "acme.dump"() {options = #nested} : () -> ()
  return
}

// An op whose types are behind an alias gets a copy of it to change. Other users keep the alias.
// LAYOUTS-LEFT: some
// BY-NAME
!t = memref<4xf32, strided<[2]>>
!call = (!t) -> ()
#signature = (!t) -> ()
#private = {sym_visibility = "private"}
#name = @g
#callee = {callee = @named_later}
// EXPECT: ML301
"func.func"() <{function_type = (memref<7xf32>) -> (), sym_name = "unused", sym_visibility = "private"}> ({}) : () -> ()
// EXPECT: ML301
"func.func"() <{function_type = (memref<7xf32>) -> (), sym_name = "called", sym_visibility = "private"}> ({}) : () -> ()
"memref.global"() <{sym_name = "g", type = memref<7xf32>, initial_value = dense<[1.0, 0.0, 2.0, 0.0, 3.0, 0.0, 4.0]> : tensor<7xf32>}> : () -> ()
// EXPECT: ML301
"func.func"() <#private> ({}) {function_type = (memref<7xf32>) -> (), sym_name = "named_later"} : () -> ()

func.func @f(%m: memref<7xf32>) {
  %g = "memref.get_global"() <{name = #name}> : () -> memref<7xf32>
  call @called(%m) : (memref<7xf32>) -> ()
  "func.call"(%g) <#callee> : (memref<7xf32>) -> ()
  return
}

"func.func"() <{function_type = #signature, sym_name = "blocked"}> ({
^bb0(%m: !t):
  // EXPECT: ML101
  "acme.scan"(%m) : !call
  func.return
}) : () -> ()

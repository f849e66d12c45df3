// An op whose types are behind an alias gets a copy of it to change. Other users keep the alias.
// LAYOUTS-LEFT: some
// BY-NAME
!t = memref<4xf32, strided<[2]>>
!call = (!t) -> ()
#signature = (!t) -> ()
#function = {function_type = #signature, sym_name = "called", sym_visibility = "private"}
#private = {sym_visibility = "private"}
#global = {sym_name = "g", type = !t, initial_value = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>}
#name = @g
#callee = {callee = @named_later}
// EXPECT: ML301
"func.func"() <{function_type = #signature, sym_name = "unused", sym_visibility = "private"}> ({}) : () -> ()
// EXPECT: ML301
"func.func"() <#function> ({}) : () -> ()
"memref.global"() <#global> : () -> ()
// EXPECT: ML301
"func.func"() <#private> ({}) {function_type = (!t) -> (), sym_name = "named_later"} : () -> ()

func.func @f(%m: !t) {
  %g = "memref.get_global"() <{name = #name}> : () -> !t
  call @called(%m) : !call
  "func.call"(%g) <#callee> : !call
  return
}

"func.func"() <{function_type = #signature, sym_name = "blocked"}> ({
^bb0(%m: !t):
  // EXPECT: ML101
  "acme.scan"(%m) : !call
  func.return
}) : () -> ()

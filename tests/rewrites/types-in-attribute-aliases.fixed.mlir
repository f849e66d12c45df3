// LAYOUTS-LEFT: all
// BY-NAME
!t = memref<4xf32, strided<[2]>>
#signature = (!t) -> ()
#function = {function_type = (!t) -> (), sym_name = "called", sym_visibility = "private"}
#private = {sym_visibility = "private"}
#global = {sym_name = "g", type = !t}
// EXPECT: ML111
"func.func"() <{function_type = #signature, sym_name = "unused", sym_visibility = "private"}> ({}) : () -> ()
// EXPECT: ML111
"func.func"() <#function> ({}) : () -> ()
// EXPECT: ML111
"memref.global"() <#global> : () -> ()
// EXPECT: ML111
"func.func"() <#private> ({}) {function_type = (!t) -> (), sym_name = "named_later"} : () -> ()

func.func @f(%m: !t) {
  // EXPECT: ML112
  call @called(%m) : (!t) -> ()
  // EXPECT: ML112
  call @named_later(%m) : (!t) -> ()
  return
}

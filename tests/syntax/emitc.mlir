// emitc: quoted callees, a default dialect, and a region that names its arguments after its operands.
emitc.include <"stdio.h">
emitc.verbatim "// %x @twice {"
emitc.global static @counter : i32 = 0
emitc.declare_func @twice
emitc.func @twice(%x: i32, %c: i1, %n: !emitc.size_t) -> i32 attributes {specifiers = ["static"]} {
  call_opaque "log"(%x) : (i32) -> ()
  emitc.call_opaque "std.log"(%x) {args = [0 : index]} : (i32) -> ()
  %place = get_global @counter : !emitc.lvalue<i32>
  assign %x : i32 to %place : <i32>
  verbatim "++{};" args %x : i32
  %y = expression %x, %c : (i32, i1) -> i32 {
    %negated = unary_minus %x : (i32) -> i32
    %chosen = conditional %c, %x, %negated : i32
    yield %chosen : i32
  }
  for %i = %n to %n step %n : !emitc.size_t {
    %r = call @twice(%y, %c, %i) : (i32, i1, !emitc.size_t) -> i32
  }
  if %c {
    call_opaque "yes"() : () -> ()
  } else {
    verbatim "no();"
  }
  switch %x : i32
  case 1 {
    yield
  }
  default {
    call_opaque "other"(%y) : (i32) -> ()
  }
  return %y : i32
}
func.func @caller(%x: i32) -> i32 {
  %y = emitc.call_opaque
  "next"(%x) : (i32) -> i32
  "acme.probe"(%y) : (i32) -> ()
  return %y : i32
}

// Nothing may follow an op with successors, so its result is taken apart where it is used.
// FLAGS: --decompose-tuples
// EXPECT: ML401
func.func @f() -> (i32, i32) {
  %r = "acme.invoke"()[^next] : () -> tuple<i32, i32>
^next:
  %r_parts:2 = builtin.unrealized_conversion_cast %r : tuple<i32, i32> to i32, i32
  return %r_parts#0, %r_parts#1 : i32, i32
}

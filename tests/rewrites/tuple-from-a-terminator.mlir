// Nothing may follow an op with successors, so its result is taken apart where it is used.
// FLAGS: --decompose-tuples
// EXPECT: ML401
func.func @f() -> tuple<i32, i32> {
  %r = "acme.invoke"()[^next] : () -> tuple<i32, i32>
^next:
  return %r : tuple<i32, i32>
}

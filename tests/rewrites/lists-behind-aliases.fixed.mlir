// Two ops share each alias, and only one of them gains operands.
// FLAGS: --decompose-tuples
// BY-NAME
#one = [{acme.note}]
#sizes = array<i32: 1, 1, 0>
func.func private @plain(i32)
// EXPECT: ML401
func.func private @takes(i32, f32)
// EXPECT: ML401
func.func @f(%t_0: i32, %t_1: f32, %x: i32, %c: i1) {
  call @takes(%t_0, %t_1) {arg_attrs = [{acme.note}, {acme.note}]} : (i32, f32) -> ()
  call @plain(%x) {arg_attrs = #one} : (i32) -> ()
  %r_0, %r_1 = scf.while (%a_0 = %t_0, %a_1 = %t_1) : (i32, f32) -> (i32, f32) {
    scf.condition(%c) %a_0, %a_1 : i32, f32
  } do {
  ^bb0(%b_0: i32, %b_1: f32):
    scf.yield %b_0, %b_1 : i32, f32
  }
  "cf.cond_br"(%c, %r_0, %r_1)[^pair, ^end] <{operandSegmentSizes = array<i32: 1, 2, 0>}> : (i1, i32, f32) -> ()
^pair(%p_0: i32, %p_1: f32):
  "cf.cond_br"(%c, %x)[^number, ^end] <{operandSegmentSizes = #sizes}> : (i1, i32) -> ()
^number(%n: i32):
  return
^end:
  return
}

// Two ops share each alias, and only one of them gains operands.
// FLAGS: --decompose-tuples
// BY-NAME
!pair = tuple<i32, f32>
!loop = (!pair) -> !pair
#one = [{acme.note}]
#sizes = array<i32: 1, 1, 0>
func.func private @plain(i32)
// EXPECT: ML401
func.func private @takes(!pair)
// EXPECT: ML401
func.func @f(%t: !pair, %x: i32, %c: i1) {
  call @takes(%t) {arg_attrs = #one} : (!pair) -> ()
  call @plain(%x) {arg_attrs = #one} : (i32) -> ()
  %r = scf.while (%a = %t) : !loop {
    scf.condition(%c) %a : !pair
  } do {
  ^bb0(%b: !pair):
    scf.yield %b : !pair
  }
  "cf.cond_br"(%c, %r)[^pair, ^end] <{operandSegmentSizes = #sizes}> : (i1, !pair) -> ()
^pair(%p: !pair):
  "cf.cond_br"(%c, %x)[^number, ^end] <{operandSegmentSizes = #sizes}> : (i1, i32) -> ()
^number(%n: i32):
  return
^end:
  return
}

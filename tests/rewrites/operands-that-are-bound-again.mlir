// Inside these ops an operand's name may be an argument of the region, from which nothing else is in reach.
// FLAGS: --decompose-tuples
// UNREGISTERED
!pair = tuple<i32, i32>
// EXPECT: ML401
func.func private @takes(!pair)
// EXPECT: ML401
func.func @f(%t: !pair) {
  // EXPECT: ML402
  acme.isolated %t : !pair {
    func.call @takes(%t) : (!pair) -> ()
    %first, %second = builtin.unrealized_conversion_cast %t : !pair to i32, i32
    acme.yield %first, %t : i32, !pair
  }
  return
}
// EXPECT: ML401
func.func @twice(%t: !pair) -> i32 {
  // EXPECT: ML402
  %a, %a_rest = builtin.unrealized_conversion_cast %t : !pair to i32, i32
  // EXPECT: ML402
  %b, %b_rest = builtin.unrealized_conversion_cast %t : !pair to i32, i32
  %sum = emitc.expression %a, %b : (i32, i32) -> i32 {
    %s = emitc.add %a, %b : (i32, i32) -> i32
    emitc.yield %s : i32
  }
  return %sum : i32
}

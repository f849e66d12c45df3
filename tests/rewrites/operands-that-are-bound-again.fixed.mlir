// Inside these ops an operand's name may be an argument of the region, from which nothing else is in reach.
// FLAGS: --decompose-tuples
// UNREGISTERED
!pair = tuple<i32, i32>
// EXPECT: ML401
func.func private @takes(i32, i32)
// EXPECT: ML401
func.func @f(%t_0: i32, %t_1: i32) {
  // EXPECT: ML402
  %t_whole = builtin.unrealized_conversion_cast %t_0, %t_1 : i32, i32 to !pair
  acme.isolated %t_whole : !pair {
    %t_whole_parts:2 = builtin.unrealized_conversion_cast %t_whole : !pair to i32, i32
    func.call @takes(%t_whole_parts#0, %t_whole_parts#1) : (i32, i32) -> ()
    %first, %second = builtin.unrealized_conversion_cast %t_whole : !pair to i32, i32
    acme.yield %first, %t_whole : i32, !pair
  }
  return
}
// EXPECT: ML401
func.func @twice(%t_0: i32, %t_1: i32) -> i32 {
  // EXPECT: ML402
  %t_whole = builtin.unrealized_conversion_cast %t_0, %t_1 : i32, i32 to !pair
  %a, %a_rest = builtin.unrealized_conversion_cast %t_whole : !pair to i32, i32
  // EXPECT: ML402
  %t_whole_1 = builtin.unrealized_conversion_cast %t_0, %t_1 : i32, i32 to !pair
  %b, %b_rest = builtin.unrealized_conversion_cast %t_whole_1 : !pair to i32, i32
  %sum = emitc.expression %a, %b : (i32, i32) -> i32 {
    %s = emitc.add %a, %b : (i32, i32) -> i32
    emitc.yield %s : i32
  }
  return %sum : i32
}

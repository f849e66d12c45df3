// FLAGS: --decompose-tuples
func.func @f(%n: index) {
  affine.for %k = 1 to 9 {
    %t = builtin.unrealized_conversion_cast %k : index to tuple<index>
    %a = builtin.unrealized_conversion_cast %t : tuple<index> to index
    %not_of_k = affine.apply affine_map<()[s] -> (s - 1)>()[%a]
    %u = builtin.unrealized_conversion_cast %n : index to tuple<index>
    %b = builtin.unrealized_conversion_cast %u : tuple<index> to index
    %of_n = affine.apply affine_map<()[s] -> (s - 1)>()[%b]
  }
  return
}

// FLAGS: --decompose-tuples
// A choice between tuples is made leaf by leaf, so the buffer inside can be normalized.
!pair = tuple<memref<6xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>, i32>
// EXPECT: ML401
func.func @pick(%flag: i1, %a: !pair, %b: !pair) -> !pair {
  %r = arith.select %flag, %a, %b : !pair loc("model.py":1:1)
  return %r : !pair
}

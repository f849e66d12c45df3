// FLAGS: --decompose-tuples
// A choice between tuples is made leaf by leaf, so the buffer inside can be normalized.
// EXPECT: ML401
func.func @pick(%flag: i1, %a_0: memref<2x4xf32>, %a_1: i32, %b_0: memref<2x4xf32>, %b_1: i32) -> (memref<2x4xf32>, i32) {
  %r_0 = arith.select %flag, %a_0, %b_0 : memref<2x4xf32> loc("model.py":1:1)
  %r_1 = arith.select %flag, %a_1, %b_1 : i32 loc("model.py":1:1)
  return %r_0, %r_1 : memref<2x4xf32>, i32
}

// FLAGS: --decompose-tuples
!pair = tuple<i32, tuple<f32>>
// EXPECT: ML401
func.func private @swap(i32 {acme.both}, f32 {acme.both}, i1 {acme.last}) -> (i32 {acme.out}, f32 {acme.out}, i1)

// EXPECT: ML401
func.func @drive(%p_0: i32, %p_1: f32, %flag: i1, %n: index) -> (i1) {
  %f = func.constant @swap : (i32, f32, i1) -> (i32, f32, i1)
  %r:3 = func.call_indirect %f(%p_0, %p_1, %flag) : (i32, f32, i1) -> (i32, f32, i1)
  scf.for %i = %n to %n step %n {
    // EXPECT: ML402
    %r_whole = "builtin.unrealized_conversion_cast"(%r#0, %r#1) : (i32, f32) -> (!pair)
    "acme.print"(%r_whole) : (!pair) -> ()
    scf.yield
  }
  %s_0, %s_1 = scf.index_switch %n -> i32, f32
  default {
    scf.yield %p_0, %p_1 : i32, f32
  }
  return %r#2 : i1
}

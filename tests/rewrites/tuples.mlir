// FLAGS: --decompose-tuples
!pair = tuple<i32, tuple<f32>>
// EXPECT: ML401
func.func private @swap(tuple<> {acme.gone}, !pair {acme.both}, i1 {acme.last}) -> (tuple<>, !pair {acme.out}, i1)

// EXPECT: ML401
func.func @drive(%none: tuple<>, %p: !pair, %flag: i1, %n: index) -> (i1, tuple<>) {
  %f = func.constant @swap : (tuple<>, !pair, i1) -> (tuple<>, !pair, i1)
  %r:3 = func.call_indirect %f(%none, %p, %flag) : (tuple<>, !pair, i1) -> (tuple<>, !pair, i1)
  %last = scf.for %i = %n to %n step %n iter_args(%e = %r#0) -> tuple<> {
    // EXPECT: ML402
    "acme.print"(%r#1) : (!pair) -> ()
    scf.yield %e : tuple<>
  }
  %s = scf.index_switch %n -> !pair
  default {
    scf.yield %p : !pair
  }
  return %r#2, %last : i1, tuple<>
}

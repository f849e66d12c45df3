// UNREGISTERED
// What an unknown op supplies stays, with all that it reaches, and holds back nothing else.
!t = memref<2x3xf32, affine_map<(i, j) -> (j, i)>>
func.func @mixed(%free: !t) {
  // EXPECT: ML102
  %made = acme.receive
  %x = affine.load %made[1, 2] : !t
  // EXPECT: ML102
  acme.each %lent : !t {
    affine.store %x, %lent[1, 2] : !t
    affine.store %x, %free[1, 2] : !t
  }
  return
}

func.func @unknown_branch() {
  // EXPECT: ML102
  acme.jump ^next
^next(%m: !t):
  return
}

func.func private @kernel(%m: !t) {
  return
}
func.func @untyped_call() {
  %m = acme.receive
  // EXPECT: ML112
  // EXPECT: ML118
  acme.call @kernel(%m) {tries = 2 : i8} loc("none of these colons is a type's":1:1)
  return
}

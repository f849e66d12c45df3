// FLAGS: --normalizable-op acme.* --selective
// UNREGISTERED
!t = memref<10xf16, affine_map<(i) -> (i floordiv 32, i mod 32)>>
func.func @chain(%x: memref<1x32xf16>) -> f16 {
  // EXPECT: ML305
  %y = acme.relu %x {was = !t} : memref<1x32xf16> -> memref<1x32xf16>
  %z = acme.add %y, %y : memref<1x32xf16>
  %v = affine.load %z[0, 9] : memref<1x32xf16>
  return %v : f16
}

// The result has no certain type, and it goes to an unknown op.
func.func @doubt(%x: !t) {
  %y = acme.relu %x : !t -> !t
  // EXPECT: ML112
  other.print %y
  return
}

func.func @subscripted(%x: !t, %i: index) {
  // EXPECT: ML113
  acme.touch %x[%i] : !t
  return
}

// FLAGS: --selective
// An unknown op that names a function and takes a buffer may be a call, so both stay.
!t = memref<2x3xf32, affine_map<(i, j) -> (j, i)>>
func.func private @kernel(%m: !t) {
  return
}
func.func @host(%m: !t, %other: memref<3x2xf32>) {
  // EXPECT: ML101
  // EXPECT: ML118
  "acme.launch"(%m) {kernel = @kernel} : (!t) -> ()
  return
}

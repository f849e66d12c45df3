// A declared op may need its buffer to match a memref inside another dialect's type.
// FLAGS: --selective --normalizable-op hls.*
// UNREGISTERED

#banks = affine_map<(i) -> (i mod 4, i floordiv 4)>
!plain = memref<8xi8>
!port = !hls.axi<!plain, 0 : i32>
func.func @custom(%port: !hls.axi<memref<8xi8>>) {
  // EXPECT: ML111
  %m = hls.axi.port %port : (!hls.axi<memref<8xi8>>) -> memref<8xi8, #banks>
  return
}
func.func @without_its_name(%port: !hls.axi<memref<8xi8>>) {
  // EXPECT: ML111
  %m = hls.axi.port %port : <memref<8xi8>> -> memref<8xi8, #banks>
  return
}
func.func @behind_aliases(%port: !port) {
  // EXPECT: ML111
  %m = "hls.axi.port"(%port) : (!port) -> memref<8xi8, #banks>
  return
}
// EXPECT: ML206
func.func @with_the_layout(%port: !hls.axi<memref<8xi8, #banks>>) {
  %m = "hls.axi.port"(%port) : (!hls.axi<memref<8xi8, #banks>>) -> memref<8xi8, #banks>
  return
}
func.func @no_memref_inside(%m: memref<8xi8, #banks>, %stream: !hls.stream<i1, 1>, %other: !plain) {
  "hls.node"(%m, %stream, %other) : (memref<8xi8, #banks>, !hls.stream<i1, 1>, !plain) -> ()
  return
}

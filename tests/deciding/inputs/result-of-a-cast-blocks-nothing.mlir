!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!padded = memref<2x3xf32, strided<[4, 1]>>
func.func private @take(%m: !padded) {
  return
}
func.func @give(%any: memref<*xf32>, %free: !tiled) {
  %m = memref.cast %any : memref<*xf32> to !padded
  call @take(%m) : (!padded) -> ()
  return
}

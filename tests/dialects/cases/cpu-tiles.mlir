// AMX tiles from windows of a matrix. The row stride comes from the memref type, and is the base's too.
// FLAGS: --remove-views
!tile = memref<16x32xbf16, strided<[128, 1], offset: ?>>
func.func @move(%a: memref<128x128xbf16>, %b: memref<128x128xbf16>, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %x = memref.subview %a[%i, %j] [16, 32] [1, 1] : memref<128x128xbf16> to !tile
  %y = memref.subview %b[%j, %i] [16, 32] [1, 1] : memref<128x128xbf16> to !tile
  %t = amx.tile_load %x[%c0, %c0] : !tile into !amx.tile<16x32xbf16>
  amx.tile_store %y[%c0, %c0], %t : !tile, !amx.tile<16x32xbf16>
  return
}

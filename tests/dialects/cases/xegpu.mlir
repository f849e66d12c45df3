// A block descriptor of an argument with run-time strides that is a whole buffer.
// FLAGS: --remove-views --assume-contiguous
!any = memref<64x64xf16, strided<[64, 1], offset: ?>>
func.func @block(%a: !any, %i: index) -> vector<8x16xf16> {
  %d = xegpu.create_nd_tdesc %a : !any -> !xegpu.tensor_desc<8x16xf16>
  %v = xegpu.load_nd %d[%i, 16] : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  return %v : vector<8x16xf16>
}

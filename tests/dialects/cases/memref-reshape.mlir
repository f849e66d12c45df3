// What tensor.reshape bufferizes to: the shape is an argument with run-time strides that is a whole buffer.
// FLAGS: --remove-views --assume-contiguous
!shape = memref<2xindex, strided<[?], offset: ?>>
func.func @reshape(%m: memref<?xf32>, %shape: !shape) -> memref<?x?xf32> {
  %r = memref.reshape %m(%shape) : (memref<?xf32>, !shape) -> memref<?x?xf32>
  return %r : memref<?x?xf32>
}

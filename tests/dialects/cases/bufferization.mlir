// Partial bufferization: a tensor becomes a buffer with run-time strides, and a whole buffer becomes a tensor again.
// FLAGS: --remove-views
// RESULT: 12
// LOWERING: bufferize
!any = memref<2x3xi32, strided<[?, ?], offset: ?>>
func.func private @double(%in: !any, %out: !any) -> tensor<2x3xi32> {
  linalg.add ins(%in, %in : !any, !any) outs(%out : !any)
  %t = bufferization.to_tensor %out restrict : !any to tensor<2x3xi32>
  return %t : tensor<2x3xi32>
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %in = bufferization.to_buffer %t read_only : tensor<2x3xi32> to !any
  %m = memref.alloc() : memref<2x3xi32>
  %out = memref.cast %m : memref<2x3xi32> to !any
  %d = call @double(%in, %out) : (!any, !any) -> tensor<2x3xi32>
  %r = tensor.extract %d[%c1, %c2] : tensor<2x3xi32>
  return %r : i32
}

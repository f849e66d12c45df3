// FLAGS: --target emitc
func.func @f(%n: index) {
  %padded = "acme.receive"() : () -> memref<2xf32, strided<[4]>>
  %scalar = "acme.receive"() : () -> memref<f32>
  %sized = memref.alloca(%n) : memref<?xf32>
  %narrow = memref.alloca() : memref<2xi4>
  return
}

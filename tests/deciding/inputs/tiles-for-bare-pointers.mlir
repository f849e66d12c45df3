// FLAGS: --target bare-ptr
func.func @f() {
  %m = "acme.receive"() : () -> memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return
}

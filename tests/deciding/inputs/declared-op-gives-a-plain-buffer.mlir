// FLAGS: --flatten --normalizable-op acme.receive
func.func @f() {
  %m = "acme.receive"() : () -> memref<2x3xf32>
  return
}

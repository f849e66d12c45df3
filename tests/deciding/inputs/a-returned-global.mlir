// FLAGS: --target bare-ptr
memref.global "private" @g : memref<4xi32> = dense<1>
func.func @f() -> memref<4xi32> {
  %g = memref.get_global @g : memref<4xi32>
  return %g : memref<4xi32>
}

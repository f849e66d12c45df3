// WHAT: In a block that nothing reaches, a view may be its own source.
// FLAGS: --remove-views

func.func @f() {
  return
^dead:
  %v = memref.subview %v[0] [4] [1] : memref<4xi64, strided<[1], offset: ?>> to memref<4xi64, strided<[1], offset: ?>>
  return
}

// WHAT: An unknown op takes a function that takes a view, so its type stays.
// FLAGS: --remove-views

!v = memref<4xi64, strided<[?], offset: ?>>
func.func private @g(%v: !v) {
  return
}
func.func @f() -> !llvm.ptr {
  %f = func.constant @g : (!v) -> ()
  %p = builtin.unrealized_conversion_cast %f : (!v) -> () to !llvm.ptr
  return %p : !llvm.ptr
}

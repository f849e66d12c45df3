// WHAT: A view of a view reaches the gaps of a strided buffer, so a copy must skip them.
// FLAGS: --remove-views
// RESULT: 7

!s = memref<4xi64, strided<[2]>>
!d = memref<4xi64, strided<[?], offset: ?>>
func.func @main() -> i64 {
  %one = arith.constant 1 : i64
  %k = arith.constant 7 : i64
  %a = memref.alloc() : !s
  %b = memref.alloc() : !s
  linalg.fill ins(%one : i64) outs(%b : !s)
  %c = memref.cast %a : !s to !d
  %odd = memref.reinterpret_cast %c to offset: [1], sizes: [3], strides: [2] : !d to memref<3xi64, strided<[2], offset: 1>>
  affine.store %k, %odd[1] : memref<3xi64, strided<[2], offset: 1>>
  memref.copy %b, %a : !s to !s
  %r = affine.load %odd[1] : memref<3xi64, strided<[2], offset: 1>>
  return %r : i64
}

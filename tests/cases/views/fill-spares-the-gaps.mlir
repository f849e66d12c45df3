// WHAT: A view of a view reaches the gaps of a strided buffer, so a fill must skip them.
// FLAGS: --remove-views
// RESULT: 7

!s = memref<4xi64, strided<[2]>>
!d = memref<4xi64, strided<[?], offset: ?>>
!odd = memref<3xi64, strided<[2], offset: 1>>
func.func @main() -> i64 {
  %one = arith.constant 1 : i64
  %k = arith.constant 7 : i64
  %a = memref.alloc() : !s
  %c = memref.cast %a : !s to !d
  %odd = memref.reinterpret_cast %c to offset: [1], sizes: [3], strides: [2] : !d to !odd
  affine.store %k, %odd[1] : !odd
  linalg.fill ins(%one : i64) outs(%a : !s)
  %r = affine.load %odd[1] : !odd
  return %r : i64
}

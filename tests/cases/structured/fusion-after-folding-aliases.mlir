// WHAT: Loop fusion is right once the expanded operand is folded back into its buffer.
// FLAGS: --llvm-version 22
// RESULT: 3
// THEN: --convert-linalg-to-affine-loops --affine-fold-memref-alias-ops --canonicalize --affine-loop-fusion

#t = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @main() -> i64 {
  %z = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %p = memref.alloc() : memref<8xi64>
  %q = memref.alloc() : memref<8xi64>
  %t = memref.alloc() : memref<8xi64, #t>
  linalg.fill ins(%z : i64) outs(%t : memref<8xi64, #t>)
  linalg.fill ins(%one : i64) outs(%p : memref<8xi64>)
  linalg.copy ins(%p : memref<8xi64>) outs(%t : memref<8xi64, #t>)
  linalg.add ins(%p, %p : memref<8xi64>, memref<8xi64>) outs(%q : memref<8xi64>)
  %a = affine.load %t[7] : memref<8xi64, #t>
  %b = affine.load %q[7] : memref<8xi64>
  %r = arith.addi %a, %b : i64
  return %r : i64
}

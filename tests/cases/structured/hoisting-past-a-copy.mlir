// WHAT: A load must not be hoisted past a copy from tiles into its buffer.
// RESULT: 5
// THEN: --affine-loop-invariant-code-motion

#t = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %p = memref.alloc() : memref<8xi64>
  %t = memref.alloc() : memref<8xi64, #t>
  affine.store %z, %p[0] : memref<8xi64>
  affine.for %i = 0 to 5 {
    %x = affine.load %p[0] : memref<8xi64>
    %y = arith.addi %x, %one : i64
    affine.for %j = 0 to 8 {
      affine.store %y, %t[%j] : memref<8xi64, #t>
    }
    memref.copy %t, %p : memref<8xi64, #t> to memref<8xi64>
  }
  %r = affine.load %p[0] : memref<8xi64>
  return %r : i64
}

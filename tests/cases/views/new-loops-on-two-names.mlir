// WHAT: Loop fusion must not reorder the new loops on two names of one buffer.
// FLAGS: --remove-views
// RESULT: 14
// THEN: --affine-loop-fusion

!v = memref<4xi64, strided<[1], offset: 1>>
func.func private @get(%v: !v) -> !v { return %v : !v }
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7 : i64
  %z = arith.constant 0 : i64
  %a = memref.alloc() : memref<8xi64>
  %out = memref.alloc() : memref<4xi64>
  %out2 = memref.alloc() : memref<4xi64>
  %v = memref.subview %a[1] [4] [1] : memref<8xi64> to !v
  %same = func.call @get(%v) : (!v) -> !v
  memref.store %z, %same[%c0] : !v
  linalg.fill ins(%k : i64) outs(%v : !v)
  memref.copy %same, %out : !v to memref<4xi64>
  memref.copy %v, %out2 : !v to memref<4xi64>
  %x = memref.load %out[%c0] : memref<4xi64>
  %y = memref.load %out2[%c0] : memref<4xi64>
  %r = arith.addi %x, %y : i64
  return %r : i64
}

// WHAT: Loops on a view must not be fused across a clone of it.
// FLAGS: --remove-views
// RESULT: 1
// THEN: --affine-loop-fusion

!P = memref<8x8xi32>
!R = memref<4xi32, strided<[1]>>
func.func @f(%p: !P) -> i32 {
  %one = arith.constant 1 : i32
  %v = memref.subview %p[0, 0] [1, 4] [1, 1] : !P to !R
  affine.for %i = 0 to 4 {
    affine.store %one, %v[%i] : !R
  }
  %c = bufferization.clone %v : !R to memref<4xi32>
  affine.for %i = 0 to 4 {
    %x = affine.load %v[%i] : !R
    %y = arith.addi %x, %one : i32
    affine.store %y, %v[%i] : !R
  }
  %x = affine.load %c[1] : memref<4xi32>
  return %x : i32
}
func.func @main() -> i32 {
  %p = memref.alloc() : !P
  %nine = arith.constant 9 : i32
  linalg.fill ins(%nine : i32) outs(%p : !P)
  %x = call @f(%p) : (!P) -> i32
  return %x : i32
}

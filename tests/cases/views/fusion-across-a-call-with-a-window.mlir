// WHAT: Loops on a view must not be fused across a call that takes a cast of its base.
// FLAGS: --remove-views
// RESULT: 100
// THEN: --affine-loop-fusion

!P = memref<8x8xi32>
!S = memref<4x4xi32, strided<[8, 1], offset: 10>>
!D = memref<4x4xi32, strided<[?, ?], offset: ?>>
func.func private @g(%v: !D) {
  %k = arith.constant 100 : i32
  affine.store %k, %v[1, 0] : !D
  return
}
func.func @f(%p: !P, %q: memref<16x16xi32>, %o: memref<4xi32>) {
  %one = arith.constant 1 : i32
  %w0 = memref.subview %q[0, 0] [4, 4] [1, 1] : memref<16x16xi32> to memref<4x4xi32, strided<[16, 1]>>
  %w = memref.cast %w0 : memref<4x4xi32, strided<[16, 1]>> to !D
  func.call @g(%w) : (!D) -> ()  // a base of another shape
  %s = memref.subview %p[1, 2] [4, 4] [1, 1] : !P to !S
  %v = memref.cast %s : !S to !D
  affine.for %i = 0 to 4 {
    affine.store %one, %v[%i, 0] : !D
  }
  func.call @g(%v) : (!D) -> ()
  affine.for %i = 0 to 4 {
    %x = affine.load %v[%i, 0] : !D
    affine.store %x, %o[%i] : memref<4xi32>
  }
  return
}
func.func @main() -> i32 {
  %p = memref.alloc() : !P
  %q = memref.alloc() : memref<16x16xi32>
  %o = memref.alloc() : memref<4xi32>
  call @f(%p, %q, %o) : (!P, memref<16x16xi32>, memref<4xi32>) -> ()
  %x = affine.load %o[1] : memref<4xi32>
  return %x : i32
}

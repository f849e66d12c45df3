// The first window alone looks like a plain buffer of 3 elements. Both travel with the one static base.
// FLAGS: --remove-views
// LAYOUTS-LEFT: none
// RESULT: 30
// CHECK-NOT: memref<?
!any = memref<3xi32, strided<[?]>>
memref.global "private" @g : memref<6xi32> = dense<[10, 20, 30, 40, 50, 60]>
func.func @main() -> i32 {
  %m = memref.get_global @g : memref<6xi32>
  %front = memref.subview %m[0] [3] [1] : memref<6xi32> to memref<3xi32, strided<[1]>>
  %even = memref.subview %m[0] [3] [2] : memref<6xi32> to memref<3xi32, strided<[2]>>
  %a = memref.cast %front : memref<3xi32, strided<[1]>> to !any
  %b = memref.cast %even : memref<3xi32, strided<[2]>> to !any
  %r:2 = affine.for %i = 0 to 3 iter_args(%x = %a, %y = %b) -> (!any, !any) {
    affine.yield %y, %x : !any, !any
  }
  %v = affine.load %r#0[1] : !any
  return %v : i32
}

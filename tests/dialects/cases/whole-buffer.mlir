// A normalizable op can take a view that is a whole plain buffer, and an indexed op can take any.
// FLAGS: --remove-views --assume-contiguous --config {dir}/acme.toml
// CHECK: "acme.relu"(%{{.*}}) : (memref<4x8xf32>)
// CHECK: "acme.peek"{{.*}} : (memref<4x8xf32>, index, index)
!any = memref<4x8xf32, strided<[?, ?], offset: ?>>
!row = memref<8xf32, strided<[?], offset: ?>>
func.func @f(%m: !any, %i: index) -> f32 {
  "acme.relu"(%m) : (!any) -> ()
  %row = memref.subview %m[2, 0] [1, 8] [1, 1] : !any to !row
  %v = "acme.peek"(%row, %i) : (!row, index) -> f32
  return %v : f32
}

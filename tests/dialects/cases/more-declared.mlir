// A dense op in place on a tiled buffer with a run-time size, and then into a column.
// FLAGS: --remove-views --config {dir}/acme.toml
// LOWERING: acme
// RESULT: 84
!t = memref<?xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
!column = memref<?xi32, strided<[2], offset: 1>>
func.func private @twice(%m: !t, %column: !column) {
  "acme.square"(%m, %m) : (!t, !t) -> ()
  "acme.square"(%m, %column) : (!t, !column) -> ()
  return
}
func.func @main() -> i32 {
  %n = arith.constant 6 : index
  %three = arith.constant 3 : i32
  %m = "acme.alloc"(%n) : (index) -> !t
  %both = memref.alloc() : memref<6x2xi32>
  linalg.fill ins(%three : i32) outs(%m : !t)
  linalg.fill ins(%three : i32) outs(%both : memref<6x2xi32>)
  %column = memref.subview %both[0, 1] [%n, 1] [1, 1] : memref<6x2xi32> to !column
  call @twice(%m, %column) : (!t, !column) -> ()
  %a = affine.load %both[5, 0] : memref<6x2xi32>
  %b = affine.load %both[5, 1] : memref<6x2xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// A window travels into a region, and out of a function whose name does not say what it is.
// FLAGS: --remove-views --config {dir}/acme.toml
// CHECK: function_type = (memref<4x4xf32>, index) -> (memref<4x4xf32>, index)
// CHECK: "acme.launch"(%{{.*}}, %{{.*}}, %{{.*}}) ({
// CHECK-NEXT: ^bb0(%[[M:.*]]: memref<4x4xf32>, %[[ROW:.*]]: index, %[[AT:.*]]: index)
// CHECK-NEXT: memref.load %[[M]][%[[ROW]], %[[AT]]]
!row = memref<4xf32, strided<[1], offset: ?>>
"acme.task"() <{function_type = (memref<4x4xf32>, index) -> !row, sym_name = "row", sym_visibility = "private"}> ({
^bb0(%m: memref<4x4xf32>, %i: index):
  %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<4x4xf32> to !row
  "acme.return"(%row) : (!row) -> ()
}) : () -> ()
func.func @f(%m: memref<4x4xf32>, %i: index) {
  %row = "acme.spawn"(%m, %i) <{callee = @row}> : (memref<4x4xf32>, index) -> !row
  "acme.launch"(%row, %i) ({
  ^bb0(%inner: !row, %j: index):
    %v = memref.load %inner[%j] : !row
    "acme.end"(%v) : (f32) -> ()
  }) : (!row, index) -> ()
  return
}

// -----
// A block op on a padded allocation, through a window.
// FLAGS: --remove-views --config {dir}/acme.toml
// CHECK: "acme.tile_load"{{.*}} : (memref<32x40xf32>, index, index)
!padded = memref<32x32xf32, strided<[40, 1]>>
!window = memref<16x16xf32, strided<[40, 1], offset: ?>>
func.func @f(%i: index) -> vector<8x8xf32> {
  %m = memref.alloc() : !padded
  %w = memref.subview %m[%i, 16] [16, 16] [1, 1] : !padded to !window
  %t = "acme.tile_load"(%w, %i, %i) : (!window, index, index) -> vector<8x8xf32>
  return %t : vector<8x8xf32>
}

// -----
// Tiles have no pitch.
// FLAGS: --config {dir}/acme.toml
// STAYS: ML105
!t = memref<8x8xf32, affine_map<(i, j) -> (i floordiv 4, j floordiv 4, i mod 4, j mod 4)>>
func.func @f(%m: !t, %i: index) -> vector<8x8xf32> {
  %t = "acme.tile_load"(%m, %i, %i) : (!t, index, index) -> vector<8x8xf32>
  return %t : vector<8x8xf32>
}

// -----
// A normalizable op is never given a base for a window.
// FLAGS: --remove-views --config {dir}/acme.toml
// STAYS: ML114
!row = memref<4xf32, strided<[1], offset: 4>>
func.func @f(%m: memref<4x4xf32>) {
  %row = memref.subview %m[1, 0] [1, 4] [1, 1] : memref<4x4xf32> to !row
  "acme.relu"(%row) : (!row) -> ()
  return
}

// -----
// Nor would its two buffers of one layout get two shapes.
// FLAGS: --remove-views --config {dir}/acme.toml
// STAYS: ML114
!top = memref<2x4xf32, strided<[4, 1]>>
func.func @f(%m: memref<4x4xf32>, %other: !top) {
  %top = memref.subview %m[0, 0] [2, 4] [1, 1] : memref<4x4xf32> to !top
  "acme.relu"(%top, %other) : (!top, !top) -> ()
  return
}

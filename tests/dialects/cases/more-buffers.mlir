// Padded rows keep their rank through a call, a subview, a fill, a copy, a matmul and a transfer past the edge.
// RESULT: 3360
// NO-TWIN: LLVM lowers no padded allocation, and the subview's type depends on the padding
// CHECK: memref.alloc() : memref<4x6xi32>
!padded = memref<4x4xi32, strided<[6, 1]>>
!corner = memref<2x2xi32, strided<[6, 1], offset: 14>>
func.func private @edge(%m: !padded) -> i32 {
  %c2 = arith.constant 2 : index
  %pad = arith.constant 100 : i32
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %m[%c2, %c2], %pad : !padded, vector<3x3xi32>
  %sum = vector.multi_reduction <add>, %v, %zero [0, 1] : vector<3x3xi32> to i32
  return %sum : i32
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i32
  %nine = arith.constant 9 : i32
  %m = memref.alloc() : !padded
  %n = memref.alloc() : !padded
  %plain = memref.alloc() : memref<4x4xi32>
  linalg.fill ins(%two : i32) outs(%m : !padded)
  %corner = memref.subview %m[2, 2] [2, 2] [1, 1] : !padded to !corner
  linalg.fill ins(%nine : i32) outs(%corner : !corner)
  memref.copy %m, %plain : !padded to memref<4x4xi32>
  memref.copy %m, %n : !padded to !padded
  linalg.matmul ins(%m, %plain : !padded, memref<4x4xi32>) outs(%n : !padded)
  %width = memref.dim %n, %c1 : !padded
  %w = arith.index_cast %width : index to i32
  %a = call @edge(%n) : (!padded) -> i32
  %b = call @edge(%m) : (!padded) -> i32
  %c = arith.muli %b, %w : i32
  %r = arith.addi %a, %c : i32
  return %r : i32
}

// -----
// A caller's buffer may end with its last element, so it cannot grow.
// STAYS: ML105
!padded = memref<4x4xi32, strided<[6, 1]>>
func.func @f(%m: !padded, %i: index, %v: vector<2x2xi32>) {
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [true, true]} : vector<2x2xi32>, !padded
  return
}

// -----
// With no use that needs rows, the buffer is flat.
// CHECK: memref.alloc() : memref<22xi32>
!padded = memref<4x4xi32, strided<[6, 1]>>
func.func @f(%i: index, %v: vector<2xi32>) {
  %m = memref.alloc() : !padded
  vector.store %v, %m[%i, %i] : !padded, vector<2xi32>
  return
}

// -----
// A tensor is materialized in a window.
// FLAGS: --remove-views
// RESULT: 47
// LOWERING: bufferize
// NEXT: --one-shot-bufferize --buffer-deallocation-pipeline
!right = memref<2x2xi32, strided<[4, 1], offset: 2>>
func.func @main() -> i32 {
  %seven = arith.constant 7 : i32
  %t = arith.constant dense<[[10, 20], [30, 40]]> : tensor<2x2xi32>
  %m = memref.alloc() : memref<2x4xi32>
  linalg.fill ins(%seven : i32) outs(%m : memref<2x4xi32>)
  %right = memref.subview %m[0, 2] [2, 2] [1, 1] : memref<2x4xi32> to !right
  bufferization.materialize_in_destination %t in writable %right : (tensor<2x2xi32>, !right) -> ()
  %a = affine.load %m[1, 3] : memref<2x4xi32>
  %b = affine.load %m[1, 1] : memref<2x4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// A tile of a tensor's buffer, with run-time sizes.
// FLAGS: --remove-views
// RESULT: 6
// LOWERING: bufferize
!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
!row = memref<2xi32, strided<[?], offset: ?>>
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %d = tensor.cast %t : tensor<2x3xi32> to tensor<?x?xi32>
  %m = bufferization.to_buffer %d : tensor<?x?xi32> to !any
  %row = memref.subview %m[1, 1] [1, 2] [1, 1] : !any to !row
  %r = memref.load %row[%c1] : !row
  return %r : i32
}

// -----
// A tensor lives on, so it cannot be made of a copy. A write through its buffer reaches the window.
// FLAGS: --remove-views
// STAYS: ML111 ML114
!right = memref<2x2xi32, strided<[4, 1], offset: 2>>
!any = memref<2x2xi32, strided<[?, ?], offset: ?>>
func.func @f(%m: memref<2x4xi32>, %v: i32) {
  %right = memref.subview %m[0, 2] [2, 2] [1, 1] : memref<2x4xi32> to !right
  %t = bufferization.to_tensor %right restrict writable : !right to tensor<2x2xi32>
  %back = bufferization.to_buffer %t : tensor<2x2xi32> to !any
  affine.store %v, %back[0, 0] : !any
  return
}

// -----
// A tensor has the logical shape.
// STAYS: ML111
!t = memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @f(%t: tensor<16xi32>) -> tensor<16xi32> {
  %m = bufferization.to_buffer %t : tensor<16xi32> to !t
  %u = bufferization.to_tensor %m : !t to tensor<16xi32>
  return %u : tensor<16xi32>
}

// -----
// Tiled buffers that are declared distinct.
// RESULT: 5
!t = memref<16xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
func.func @main() -> i32 {
  %v = arith.constant 5 : i32
  %a = memref.alloc() : !t
  %b = memref.alloc() : memref<4xi32>
  %x, %y = memref.distinct_objects %a, %b : !t, memref<4xi32>
  affine.store %v, %a[6] : !t
  %r = affine.load %x[6] : !t
  return %r : i32
}

// -----
// Random numbers depend on the logical index, so the op fills a copy.
// RESULT: 1
!t = memref<4x6xf32, affine_map<(i, j) -> (j, i)>>
func.func @main() -> i32 {
  %low = arith.constant 0.0 : f64
  %high = arith.constant 1000.0 : f64
  %seed = arith.constant 3 : i32
  %m = memref.alloc() : !t
  %twin = memref.alloc() : memref<4x6xf32>
  linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%m : !t)
  linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%twin : memref<4x6xf32>)
  %a = affine.load %m[1, 5] : !t
  %b = affine.load %twin[1, 5] : memref<4x6xf32>
  %same = arith.cmpf oeq, %a, %b : f32
  %r = arith.extui %same : i1 to i32
  return %r : i32
}

// -----
// An empty library call is no call.
// FLAGS: --remove-views
// RESULT: 4
!right = memref<2x2xi32, strided<[4, 1], offset: 2>>
func.func @main() -> i32 {
  %v = arith.constant 4 : i32
  %m = memref.alloc() : memref<2x4xi32>
  %right = memref.subview %m[0, 2] [2, 2] [1, 1] : memref<2x4xi32> to !right
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], library_call = ""} outs(%right : !right) {
  ^bb0(%old: i32):
    linalg.yield %v : i32
  }
  %r = affine.load %m[1, 3] : memref<2x4xi32>
  return %r : i32
}

// -----
// A column is sent and received as a copy.
// FLAGS: --remove-views
// CHECK: mpi.send({{.*}}) : memref<4xf32>
// CHECK-NEXT: memref.dealloc
// CHECK: mpi.recv({{.*}}) : memref<4xf32>
// CHECK: memref.store
!column = memref<4xf32, strided<[4], offset: 1>>
func.func @f(%m: memref<4x4xf32>, %rank: i32, %comm: !mpi.comm) {
  %column = memref.subview %m[0, 1] [4, 1] [1, 1] : memref<4x4xf32> to !column
  mpi.send(%column, %rank, %rank, %comm) : !column, i32, i32
  mpi.recv(%column, %rank, %rank, %comm) : !column, i32, i32
  return
}

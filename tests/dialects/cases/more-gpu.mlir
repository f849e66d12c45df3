// A buffer with run-time sizes goes to the device and back, with tokens.
// RESULT: 79
// LOWERING: gpu-on-cpu
!t = memref<?x6xi32, affine_map<(i, j) -> (j floordiv 4, i floordiv 2, i mod 2, j mod 4)>>
func.func @main() -> i32 {
  %n = arith.constant 5 : index
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %ten = arith.constant 10 : i32
  %in = memref.alloc(%n) : !t
  %out = memref.alloc(%n) : !t
  affine.store %nine, %in[4, 5] : !t
  %t0 = gpu.wait async
  %d, %t1 = gpu.alloc async [%t0] (%n) : !t
  %t2 = gpu.memcpy async [%t1] %d, %in : !t, !t
  %t3 = gpu.memcpy async [%t2] %out, %d : !t, !t
  %t4 = gpu.memset async [%t3] %in, %seven : !t, i32
  %t5 = gpu.dealloc async [%t4] %d : !t
  gpu.wait [%t5]
  %a = affine.load %in[4, 5] : !t
  %b = affine.load %out[4, 5] : !t
  %tens = arith.muli %a, %ten : i32
  %r = arith.addi %tens, %b : i32
  return %r : i32
}

// -----
// The attributions of a launch: swizzled shared memory, and padded rows that a transfer needs.
// RESULT: 34
// LOWERING: gpu-on-cpu
// CHECK: workgroup(%{{.*}} : memref<4x4xi32, 3>, %{{.*}} : memref<4x6xi32, 3>) private(%{{.*}} : memref<3xi32, 5>)
!swizzled = memref<4x4xi32, affine_map<(i, j) -> (i, (i + j) mod 4)>, 3>
!padded = memref<4x4xi32, strided<[6, 1]>, 3>
!spread = memref<2xi32, strided<[2]>, 5>
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %m = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
             workgroup(%s : !swizzled, %p : !padded) private(%own : !spread) {
    %v = arith.constant dense<[[31, 32], [33, 34]]> : vector<2x2xi32>
    vector.transfer_write %v, %p[%c2, %c2] {in_bounds = [true, true]} : vector<2x2xi32>, !padded
    %a = memref.load %p[%c3, %c3] : !padded
    memref.store %a, %s[%c3, %c2] : !swizzled
    %b = memref.load %s[%c3, %c2] : !swizzled
    memref.store %b, %own[%c1] : !spread
    %c = memref.load %own[%c1] : !spread
    memref.store %c, %m[%c1] : memref<4xi32>
    gpu.terminator
  }
  %r = memref.load %m[%c1] : memref<4xi32>
  return %r : i32
}

// -----
// Registering memory reads no shape, so the cast to an unranked type reveals nothing.
// CHECK: memref.cast %{{.*}} : memref<4x4xf32> to memref<*xf32>
!t = memref<14xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @pin() {
  %m = memref.alloc() : !t
  %u = memref.cast %m : !t to memref<*xf32>
  gpu.host_register %u : memref<*xf32>
  gpu.host_unregister %u : memref<*xf32>
  return
}

// -----
// A device copy cannot become loops, so its buffers must have one layout.
// STAYS: ML111
!a = memref<4x4xf32, affine_map<(i, j) -> (j, i)>>
func.func @f(%a: !a, %b: memref<4x4xf32>) {
  gpu.memcpy %b, %a : memref<4x4xf32>, !a
  return
}

// -----
// The gaps of a window are its neighbours.
// FLAGS: --remove-views
// STAYS: ML114
!left = memref<4x2xf32, strided<[4, 1]>>
func.func @f(%m: memref<4x4xf32>, %zero: f32) {
  %left = memref.subview %m[0, 0] [4, 2] [1, 1] : memref<4x4xf32> to !left
  gpu.memset %left, %zero : !left, f32
  return
}

// -----
// The same, behind a call.
// FLAGS: --remove-views
// STAYS: ML114
!left = memref<4x2xf32, strided<[4, 1]>>
func.func private @clear(%left: !left, %zero: f32) {
  gpu.memset %left, %zero : !left, f32
  return
}
func.func @f(%m: memref<4x4xf32>, %zero: f32) {
  %left = memref.subview %m[0, 0] [4, 2] [1, 1] : memref<4x4xf32> to !left
  call @clear(%left, %zero) : (!left, f32) -> ()
  return
}

// -----
// Swizzled shared memory, whose rows of 16 bytes stay whole.
// CHECK: nvgpu.ldmatrix {{.*}} : memref<16x64xf16, 3>
!swizzled = memref<16x64xf16, affine_map<(i, j) -> (i, ((j floordiv 8 + i) mod 8) * 8 + j mod 8)>, 3>
func.func @f(%s: !swizzled, %row: index, %chunk: index) -> vector<4x2xf16> {
  %c8 = arith.constant 8 : index
  %column = arith.muli %chunk, %c8 : index
  %f = nvgpu.ldmatrix %s[%row, %column] {numTiles = 4 : i32, transpose = false} : !swizzled -> vector<4x2xf16>
  return %f : vector<4x2xf16>
}

// -----
// This swizzle parts them.
// STAYS: ML105
!swizzled = memref<16x64xf16, affine_map<(i, j) -> (i, ((j floordiv 4 + i) mod 16) * 4 + j mod 4)>, 3>
func.func @f(%s: !swizzled, %row: index) -> vector<4x2xf16> {
  %c8 = arith.constant 8 : index
  %f = nvgpu.ldmatrix %s[%row, %c8] {numTiles = 4 : i32, transpose = false} : !swizzled -> vector<4x2xf16>
  return %f : vector<4x2xf16>
}

// -----
// AMX takes the pitch from the type, and every other row of a matrix has another.
// FLAGS: --remove-views
// STAYS: ML114
!even = memref<16x32xbf16, strided<[128, 1]>>
func.func @f(%m: memref<32x64xbf16>, %i: index) {
  %even = memref.subview %m[0, 0] [16, 32] [2, 1] : memref<32x64xbf16> to !even
  %t = amx.tile_load %even[%i, %i] : !even into !amx.tile<16x32xbf16>
  return
}

// -----
// ArmSME lowers only ranks 1 and 2.
// FLAGS: --remove-views
// STAYS: ML114
!plane = memref<16x16xi8, strided<[16, 1], offset: 256>>
func.func @f(%m: memref<2x16x16xi8>, %i: index) {
  %plane = memref.subview %m[1, 0, 0] [1, 16, 16] [1, 1, 1] : memref<2x16x16xi8> to !plane
  %t = arm_sme.tile_load %plane[%i, %i] : !plane, vector<[16]x[16]xi8>
  return
}

// -----
// Ops that check against the buffer's size take a view that is a whole buffer.
// FLAGS: --remove-views --assume-contiguous
!any = memref<64xf32, strided<[?], offset: ?>>
!fat = memref<64xf32, strided<[?], offset: ?>, #amdgpu.address_space<fat_raw_buffer>>
func.func @f(%m: !any, %n: !any, %i: i32, %j: index, %at: vector<16xindex>, %mask: vector<16xi1>) -> f32 {
  %v = amdgpu.raw_buffer_load {boundsCheck = true} %m[%i] : !any, i32 -> f32
  amdgpu.raw_buffer_store {boundsCheck = true} %v -> %n[%i] : f32 -> !any, i32
  %old = amdgpu.raw_buffer_atomic_cmpswap %v, %v -> %n[%i] : f32 -> !any, i32
  %fat = amdgpu.fat_raw_buffer_cast %m : !any to !fat
  %w = memref.load %fat[%j] : !fat
  %x = xegpu.load %m[%at], %mask : !any, vector<16xindex>, vector<16xi1> -> vector<16xf32>
  xegpu.store %x, %n[%at], %mask : vector<16xf32>, !any, vector<16xindex>, vector<16xi1>
  %t0 = gpu.wait async
  %dense, %t1 = gpu.create_dn_tensor async [%t0] %m, %j : index into !any
  %sparse, %t2 = gpu.create_coo_aos async [%t1] %j, %j, %j, %m, %n : !any, !any
  return %w : f32
}

// -----
// A part of a buffer has other bounds.
// FLAGS: --remove-views
// STAYS: ML114
!half = memref<32xf32, strided<[1], offset: 32>>
func.func @f(%m: memref<64xf32>, %i: i32) -> f32 {
  %half = memref.subview %m[32] [32] [1] : memref<64xf32> to !half
  %v = amdgpu.raw_buffer_load {boundsCheck = true} %half[%i] : !half, i32 -> f32
  return %v : f32
}

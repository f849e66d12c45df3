// Ops that LLVM cannot lower as they are, so that no random program has them.
// FLAGS: --remove-views
!row = memref<8xf32, strided<[1], offset: ?>>
!any = memref<8xf32, strided<[?], offset: ?>>
#pitched = affine_map<(i, j)[start, pitch] -> (i * pitch + j + start)>
func.func @own_strides(%start: index, %pitch: index, %n: index, %x: f32) {
  %m = memref.alloc(%n)[%start, %pitch] : memref<?x4xf32, #pitched>
  affine.store %x, %m[1, 2] : memref<?x4xf32, #pitched>
  memref.dealloc %m : memref<?x4xf32, #pitched>
  return
}
func.func @deallocation(%m: memref<8x8xf32>, %i: index, %owned: i1) -> (i1, index, f32) {
  %row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<8x8xf32> to !row
  %copy = bufferization.clone %row : !row to !any
  %x = affine.load %copy[3] : !any
  %kept = bufferization.dealloc (%copy : !any) if (%owned) retain (%row : !row)
  %address = memref.extract_aligned_pointer_as_index %row : !row -> index
  return %kept, %address, %x : i1, index, f32
}
func.func @runs(%m: memref<8x8xf32>, %near: memref<8xf32, 1>, %tag: memref<1xi32>, %i: index, %at: vector<4xindex>, %mask: vector<4xi1>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<8x8xf32> to !row
  affine.dma_start %row[0], %near[0], %tag[0], %c8 : !row, memref<8xf32, 1>, memref<1xi32>
  %got = vector.gather %row[%c0] [%at], %mask, %v : !row, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %row[%i], %mask, %got : !row, vector<4xi1>, vector<4xf32>
  memref.prefetch %row[%i], read, locality<3>, data : !row
  return
}
func.func @unranked(%any: memref<*xf32>, %n: index) -> f32 {
  %v = memref.reinterpret_cast %any to offset: [%n], sizes: [4], strides: [2] : memref<*xf32> to memref<4xf32, strided<[2], offset: ?>>
  %x = affine.load %v[3] : memref<4xf32, strided<[2], offset: ?>>
  return %x : f32
}

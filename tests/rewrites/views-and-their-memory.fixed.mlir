// Ops that LLVM cannot lower as they are, so that no random program has them.
// FLAGS: --remove-views
func.func @own_strides(%start: index, %pitch: index, %n: index, %x: f32) {
  %reach = affine.apply affine_map<()[s0, s1] -> (-s0 + s0 * s1)>()[%pitch, %n]
  %c0 = arith.constant 0 : index
  %reach_1 = arith.maxsi %reach, %c0 : index
  %length = affine.apply affine_map<(d0)[s0] -> (d0 + s0 + 4)>(%reach_1)[%start]
  %m = memref.alloc(%length) : memref<?xf32>
  affine.store %x, %m[symbol(%start) + symbol(%pitch) + 2] : memref<?xf32>
  memref.dealloc %m : memref<?xf32>
  return
}
func.func @deallocation(%m: memref<8x8xf32>, %i: index, %owned: i1) -> (i1, index, f32) {
  %copy = memref.alloc() : memref<8xf32>
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  scf.for %i_1 = %c0 to %c8 step %c1 {
    %element = memref.load %m[%i, %i_1] : memref<8x8xf32>
    memref.store %element, %copy[%i_1] : memref<8xf32>
  }
  %x = affine.load %copy[3] : memref<8xf32>
  %kept = bufferization.dealloc (%copy : memref<8xf32>) if (%owned) retain (%m : memref<8x8xf32>)
  %address = memref.extract_aligned_pointer_as_index %m : memref<8x8xf32> -> index
  return %kept, %address, %x : i1, index, f32
}
func.func @runs(%m: memref<8x8xf32>, %near: memref<8xf32, 1>, %tag: memref<1xi32>, %i: index, %at: vector<4xindex>, %mask: vector<4xi1>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  affine.dma_start %m[%i, 0], %near[0], %tag[0], %c8 : memref<8x8xf32>, memref<8xf32, 1>, memref<1xi32>
  %got = vector.gather %m[%i, %c0] [%at], %mask, %v : memref<8x8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %mask, %got : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  memref.prefetch %m[%i, %i], read, locality<3>, data : memref<8x8xf32>
  return
}
func.func @unranked(%any: memref<*xf32>, %n: index) -> f32 {
  %length = affine.apply affine_map<(d0) -> (d0 + 7)>(%n)
  %view = memref.reinterpret_cast %any to offset: [0], sizes: [%length], strides: [1] : memref<*xf32> to memref<?xf32>
  %x = affine.load %view[%n + 6] : memref<?xf32>
  return %x : f32
}

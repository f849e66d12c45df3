!padded = memref<4x6xf32, strided<[8, 1]>>
func.func @one_row(%m: !padded, %to: memref<12xf32, 1>, %tag: memref<1xi32>, %i: index) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  memref.dma_start %m[%i, %c0], %to[%c0], %c6, %tag[%c0] : !padded, memref<12xf32, 1>, memref<1xi32>
  return
}

func.func @two_rows(%m: !padded, %to: memref<12xf32, 1>, %tag: memref<1xi32>) {
  %c12 = arith.constant 12 : index
  // EXPECT: ML105
  affine.dma_start %m[0, 0], %to[0], %tag[0], %c12 : !padded, memref<12xf32, 1>, memref<1xi32>
  return
}

// WHAT: The static size of the base is too small for a convolution that never runs.
// FLAGS: --remove-views

func.func @f(%c: i1, %k: memref<3xf32>, %o: memref<8xf32>) {
  %a = memref.alloc() : memref<4xf32>
  %v = memref.cast %a : memref<4xf32> to memref<?xf32, strided<[?], offset: ?>>
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %n = memref.dim %v, %c0 : memref<?xf32, strided<[?], offset: ?>>
  %ok = arith.cmpi sge, %n, %c10 : index
  scf.if %ok {
    linalg.conv_1d ins(%v, %k : memref<?xf32, strided<[?], offset: ?>>, memref<3xf32>) outs(%o : memref<8xf32>)
  }
  return
}

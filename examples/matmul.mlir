// C += A x B on operands that a vendor library wants in 8x8 tiles, with B in column panels.
#tiles = affine_map<(i, j) -> (i floordiv 8, j floordiv 8, i mod 8, j mod 8)>
#panels = affine_map<(k, j) -> (j floordiv 8, k, j mod 8)>

func.func private @matmul(%a: memref<30x20xf32, #tiles>, %b: memref<20x12xf32, #panels>,
                          %c: memref<30x12xf32, #tiles>) {
  affine.for %i = 0 to 30 {
    affine.for %j = 0 to 12 {
      affine.for %k = 0 to 20 {
        %x = affine.load %a[%i, %k] : memref<30x20xf32, #tiles>
        %y = affine.load %b[%k, %j] : memref<20x12xf32, #panels>
        %old = affine.load %c[%i, %j] : memref<30x12xf32, #tiles>
        %product = arith.mulf %x, %y : f32
        %new = arith.addf %old, %product : f32
        affine.store %new, %c[%i, %j] : memref<30x12xf32, #tiles>
      }
    }
  }
  return
}

func.func @layer(%input: memref<30x20xf32>, %weights: memref<20x12xf32, #panels>) -> memref<30x12xf32, #tiles> {
  %zero = arith.constant 0.0 : f32
  %packed = memref.alloc() {alignment = 64 : i64} : memref<30x20xf32, #tiles>
  %out = memref.alloc() {alignment = 64 : i64} : memref<30x12xf32, #tiles>
  memref.copy %input, %packed : memref<30x20xf32> to memref<30x20xf32, #tiles>  // pack the rows into tiles
  linalg.fill ins(%zero : f32) outs(%out : memref<30x12xf32, #tiles>)
  call @matmul(%packed, %weights, %out)
      : (memref<30x20xf32, #tiles>, memref<20x12xf32, #panels>, memref<30x12xf32, #tiles>) -> ()
  memref.dealloc %packed : memref<30x20xf32, #tiles>
  return %out : memref<30x12xf32, #tiles>
}

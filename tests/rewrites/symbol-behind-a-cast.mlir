// The new extent depends on %w too, so only %n itself is still a symbol.
!any = memref<?x?xf32, strided<[4, 1]>>
!rows = memref<?x4xf32, strided<[4, 1]>>
func.func @f(%n: index, %p: memref<index>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %w = memref.load %p[] : memref<index>
    // EXPECT: ML302
    %a = memref.alloc(%n, %w) : !any
    %b = memref.cast %a : !any to !rows
    %d = memref.dim %b, %c0 : !rows
    affine.for %j = 0 to %d {
    }
  }
  return
}

// The new extent depends on %w too, so only %n itself is still a symbol.
func.func @f(%n: index, %p: memref<index>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %w = memref.load %p[] : memref<index>
    // EXPECT: ML302
    %a_extent0 = affine.max affine_map<(d0, d1) -> (d0 * 4 + d1 - 4, 0)>(%n, %w)
    %a = memref.alloc(%a_extent0) : memref<?xf32>
    %b = memref.cast %a : memref<?xf32> to memref<?xf32>
    %d = affine.apply affine_map<(d0) -> (d0)>(%n)
    affine.for %j = 0 to %d {
    }
  }
  return
}

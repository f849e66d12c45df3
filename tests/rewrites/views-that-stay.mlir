// A view that stays keeps what it is made from. Nothing else is held back, and no op is handed the base.
// FLAGS: --remove-views --normalizable-op acme.declared
!row = memref<8xf32, strided<[1], offset: ?>>
!half = memref<4xf32, strided<[1], offset: ?>>
!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func private @passes_on(%row: !row) {
  %half = memref.subview %row[4] [4] [1] : !row to !half
  // EXPECT: ML114
  "acme.declared"(%half) : (!half) -> ()
  return
}
func.func @f(%m: memref<8x8xf32>, %t: !tiled, %i: index) -> f32 {
  %kept = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<8x8xf32> to !row
  call @passes_on(%kept) : (!row) -> ()
  %inner = memref.subview %kept[2] [4] [1] : !row to !half
  %x = affine.load %inner[1] : !half
  %sent = memref.subview %m[1, %i] [1, 4] [1, 1] : memref<8x8xf32> to !half
  // EXPECT: ML114
  "acme.unknown"(%sent) : (!half) -> ()
  affine.store %x, %t[5] : !tiled
  return %x : f32
}
// EXPECT: ML207
func.func @public(%row: !row) -> f32 {
  %half = memref.subview %row[4] [4] [1] : !row to !half
  %x = affine.load %half[1] : !half
  return %x : f32
}

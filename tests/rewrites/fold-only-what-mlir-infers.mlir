// FLAGS: --fold-shapes --no-normalize
func.func @unit_axes(%unknown: memref<?x?x?x?xi32>, %known: memref<5x6x7xi32>) {
  %c1 = arith.constant 1 : index
  // With two unit axes and no static strides, MLIR would drop the first.
  %a = memref.subview %unknown[0, 0, 0, 0] [%c1, 4, 1, 4] [1, 1, 1, 1]
      : memref<?x?x?x?xi32> to memref<?x4x4xi32, strided<[?, ?, 1]>>
  // EXPECT: ML411
  %b = memref.subview %known[0, 0, 0] [%c1, 4, 1] [1, 1, 1]
      : memref<5x6x7xi32> to memref<?x4xi32, strided<[42, 7]>>
  return
}

func.func @empty_axis(%o: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  // EXPECT: ML411
  %m = memref.alloc(%c4, %c0) : memref<?x?xf32>
  // EXPECT: ML412
  %s = memref.subview %m[0, %o] [2, 0] [1, 1] : memref<?x?xf32> to memref<2x0xf32, strided<[?, 1], offset: ?>>
  return
}

func.func @past_63_bits(%far: memref<2x4xi8, strided<[4611686018427387904, 1]>>) {
  %c4 = arith.constant 4 : index
  %n = arith.constant 4294967296 : index
  %m = memref.alloc(%n, %n, %n) : memref<?x?x?xi32>
  %s = memref.subview %far[0, 0] [1, 4] [%c4, 1]
      : memref<2x4xi8, strided<[4611686018427387904, 1]>> to memref<1x4xi8, strided<[?, 1]>>
  return
}

// FLAGS: --flatten
func.func @f(%c: i1, %a: memref<4x2xf32>, %b: memref<8x2xf32>) {
  %x = memref.cast %a : memref<4x2xf32> to memref<?x2xf32>
  %y = memref.cast %b : memref<8x2xf32> to memref<?x2xf32>
  %z = arith.select %c, %x, %y : memref<?x2xf32>
  return
}

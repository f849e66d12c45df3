// FLAGS: --target bare-ptr
func.func @f(%c: i1, %a: memref<4xf32>, %b: memref<8xf32>) {
  %x = memref.cast %a : memref<4xf32> to memref<?xf32>
  %y = memref.cast %b : memref<8xf32> to memref<?xf32>
  %z = arith.select %c, %x, %y : memref<?xf32>
  return
}

!part = memref<2xf32, strided<[1], offset: ?>>
func.func @f(%c: i1, %i: index, %a: memref<4xf32>) {
  %asked = memref.alloc() {memlayout.layout = affine_map<(i, j) -> (j, i)>} : memref<2x3xf32>
  %x = memref.subview %a[%i] [2] [1] : memref<4xf32> to !part
  %z = arith.select %c, %x, %x : !part
  return
}

!t = memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @copy(%m: !t, %n: memref<16xf32>) {
  // EXPECT: ML111
  memref.copy %m, %n {step = 2} : !t to memref<16xf32>
  return
}

func.func @dim(%m: !t) -> index {
  %c0 = arith.constant 0 : index
  // EXPECT: ML111
  %d = memref.dim {value = 1} %m, %c0 : !t
  return %d : index
}

func.func @load(%m: memref<8xf32, strided<[2]>>, %n: index) -> f32 {
  // EXPECT: ML106
  %s = memref.subview %m[0] [2] [%n] : memref<8xf32, strided<[2]>> to memref<2xf32, strided<[?]>>
  %x = affine.load %s[1] {alignment = "any"} : memref<2xf32, strided<[?]>>
  return %x : f32
}

!swapped = memref<4x4xf32, affine_map<(i, j) -> (j, i)>>
func.func @nothing_is_replaced(%m: !swapped, %n: !swapped) -> index {
  %c0 = arith.constant 0 : index
  memref.copy %m, %n {alignment = 64} : !swapped to !swapped
  %d = memref.dim {step = 1} %m, %c0 : !swapped
  return %d : index
}

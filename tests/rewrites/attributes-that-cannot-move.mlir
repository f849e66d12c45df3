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
func.func @caller(%m: memref<8xf32, strided<[2]>>, %n: index) -> f32 {
  %x = call @load(%m, %n) : (memref<8xf32, strided<[2]>>, index) -> f32
  return %x : f32
}

!swapped = memref<4x4xf32, affine_map<(i, j) -> (j, i)>>
func.func @nothing_is_replaced(%m: !swapped, %n: !swapped) -> index {
  %c0 = arith.constant 0 : index
  memref.copy %m, %n {alignment = 64} : !swapped to !swapped
  %d = memref.dim {step = 1} %m, %c0 : !swapped
  return %d : index
}

func.func @the_new_ops_have_no_such_attributes(%m: !t, %n: memref<16xf32>) -> index {
  %c0 = arith.constant 0 : index
  memref.copy %m, %n {alignment = 64} : !t to memref<16xf32>
  %d = memref.dim {alignment = 64} %m, %c0 : !t
  return %d : index
}

func.func @a_store_replaces_the_copy(%m: memref<f32, strided<[], offset: 3>>, %n: memref<f32>) {
  // EXPECT: ML111
  memref.copy %m, %n {map = 1} : memref<f32, strided<[], offset: 3>> to memref<f32>
  return
}

func.func @the_view_comes_later(%m: memref<16xf32, strided<[1]>>) -> index {
  %c0 = arith.constant 0 : index
  cf.br ^view
^ask:
  // EXPECT: ML111
  %d = memref.dim {value = 7 : index} %s, %c0 : memref<4xf32, strided<[1]>>
  return %d : index
^view:
  %s = memref.subview %m[0] [4] [1] : memref<16xf32, strided<[1]>> to memref<4xf32, strided<[1]>>
  cf.br ^ask
}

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

func.func @nothing_is_replaced(%m: memref<4x4xf32>, %n: memref<4x4xf32>) -> index {
  %c0 = arith.constant 0 : index
  memref.copy %m, %n {alignment = 64} : memref<4x4xf32> to memref<4x4xf32>
  %d = memref.dim {step = 1} %m, %c0 : memref<4x4xf32>
  return %d : index
}

func.func @the_new_ops_have_no_such_attributes(%m: memref<4x4xf32>, %n: memref<16xf32>) -> index {
  %c0 = arith.constant 0 : index
  %view = memref.reinterpret_cast %n to offset: [0], sizes: [4, 4], strides: [4, 1] : memref<16xf32> to memref<4x4xf32>
  linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%m : memref<4x4xf32>) outs(%view : memref<4x4xf32>) attrs = {alignment = 64} {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  %d = arith.constant {alignment = 64} 16 : index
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

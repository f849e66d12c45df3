!padded = memref<6xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @f(%zero: f32) {
  %m = memref.alloc() : !padded
  gpu.memset %m, %zero : !padded, f32
  return
}

// UNREGISTERED
#tile = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @kernel(%m: memref<10xf32, #tile>) -> index {
  %loop = krnl.define_loops 1
  krnl.iterate(%loop) with (%loop -> %arg = 0 to 9) {
    %i = krnl.get_induction_var_value(%loop) : (!krnl.loop) -> index
    krnl.prefetch %m[%i + 1], read, locality<3>, data : memref<10xf32, #tile>
    %v = krnl.load %m[%i] : memref<10xf32, #tile>
    "krnl.store"(%v, %m, %i) : (f32, memref<10xf32, #tile>, index) -> ()
  }
  %at = krnl.get_linear_offset_index %m at [7] : memref<10xf32, #tile>
  return %at : index
}

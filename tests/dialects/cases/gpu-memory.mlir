// A tiled buffer goes to the device and back. gpu.alloc is an allocation; gpu.memcpy between equal layouts needs only new types.
// RESULT: 41
// LOWERING: gpu-on-cpu
!t = memref<6x10xi32, affine_map<(i, j) -> (i floordiv 2, j floordiv 4, i mod 2, j mod 4)>>
func.func @main() -> i32 {
  %v = arith.constant 41 : i32
  %in = memref.alloc() : !t
  %out = memref.alloc() : !t
  affine.store %v, %in[5, 9] : !t
  %d = gpu.alloc () : !t
  gpu.memcpy %d, %in : !t, !t
  gpu.memcpy %out, %d : !t, !t
  gpu.dealloc %d : !t
  %r = affine.load %out[5, 9] : !t
  return %r : i32
}

// A workgroup attribution of gpu.func, padded against bank conflicts. It is an allocation.
// RESULT: 5
// LOWERING: gpu-on-cpu
!padded = memref<4x4xi32, strided<[5, 1]>, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @transpose(%m: memref<4x4xi32>) workgroup(%s : !padded) kernel {
      affine.for %i = 0 to 4 {
        affine.for %j = 0 to 4 {
          %v = affine.load %m[%i, %j] : memref<4x4xi32>
          affine.store %v, %s[%i, %j] : !padded
        }
      }
      gpu.barrier
      affine.for %i = 0 to 4 {
        affine.for %j = 0 to 4 {
          %v = affine.load %s[%j, %i] : !padded
          affine.store %v, %m[%i, %j] : memref<4x4xi32>
        }
      }
      gpu.return
    }
  }
  func.func @main() -> i32 {
    %c1 = arith.constant 1 : index
    %v = arith.constant 5 : i32
    %m = memref.alloc() : memref<4x4xi32>
    affine.store %v, %m[1, 3] : memref<4x4xi32>
    gpu.launch_func @kernels::@transpose blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<4x4xi32>)
    %r = affine.load %m[3, 1] : memref<4x4xi32>
    return %r : i32
  }
}

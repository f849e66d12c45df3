// A bare-pointer kernel is launched on each half of a buffer.
// FLAGS: --remove-views
// LOWERING: gpu-on-cpu
// RESULT: 5016
// NEXT: --lower-affine --convert-scf-to-cf --convert-gpu-to-nvvm=use-bare-ptr-memref-call-conv --gpu-to-llvm=use-bare-pointers-for-kernels
// NEXT-NOT: gpu\.func|args\([^)]*memref
!half = memref<8xi32, strided<[1], offset: ?>>
module attributes {gpu.container_module} {
gpu.module @device {
  gpu.func @bias(%half: !half, %by: i32) kernel {
    %t = gpu.thread_id x
    %v = memref.load %half[%t] : !half
    %s = arith.addi %v, %by : i32
    memref.store %s, %half[%t] : !half
    gpu.return
  }
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %signal = memref.alloc() : memref<16xi32>
  affine.for %signal_0 = 0 to 16 {
    %signal_n = affine.apply affine_map<(d0) -> (d0 * 3 + 1)>(%signal_0)
    %signal_v = arith.index_cast %signal_n : index to i32
    memref.store %signal_v, %signal[%signal_0] : memref<16xi32>
  }
  scf.for %at = %c0 to %c16 step %c8 {
    %half = memref.subview %signal[%at] [8] [1] : memref<16xi32> to !half
    %by = arith.index_cast %at : index to i32
    gpu.launch_func @device::@bias blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%half : !half, %by : i32)
  }
  %sum_cell = memref.alloca() : memref<1xi32>
  %sum_z = arith.constant 0 : i32
  affine.store %sum_z, %sum_cell[0] : memref<1xi32>
  affine.for %sum0 = 0 to 16 {
    %sum_x = memref.load %signal[%sum0] : memref<16xi32>
    %sum_n = affine.apply affine_map<(d0) -> (d0 * 1 + 1)>(%sum0)
    %sum_w = arith.index_cast %sum_n : index to i32
    %sum_p = arith.muli %sum_x, %sum_w : i32
    %sum_a = affine.load %sum_cell[0] : memref<1xi32>
    %sum_b = arith.addi %sum_a, %sum_p : i32
    affine.store %sum_b, %sum_cell[0] : memref<1xi32>
  }
  %sum = affine.load %sum_cell[0] : memref<1xi32>
  return %sum : i32
}
}

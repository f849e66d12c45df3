// A tile of a host buffer is an argument of an outlined kernel. gpu.launch_func is a call, gpu.func a function.
// FLAGS: --remove-views
// RESULT: 23
// LOWERING: gpu-on-cpu
!tile = memref<4x4xi32, strided<[16, 1], offset: ?>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @number(%t: !tile) kernel {
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %c10 = arith.constant 10 : index
      %tens = arith.muli %y, %c10 : index
      %n = arith.addi %tens, %x : index
      %v = arith.index_cast %n : index to i32
      memref.store %v, %t[%y, %x] : !tile
      gpu.return
    }
  }
  func.func private @run(%m: memref<16x16xi32>, %row: index) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %t = memref.subview %m[%row, 8] [4, 4] [1, 1] : memref<16x16xi32> to !tile
    gpu.launch_func @kernels::@number blocks in (%c1, %c1, %c1) threads in (%c4, %c4, %c1) args(%t : !tile)
    return
  }
  func.func @main() -> i32 {
    %c4 = arith.constant 4 : index
    %m = memref.alloc() : memref<16x16xi32>
    call @run(%m, %c4) : (memref<16x16xi32>, index) -> ()
    %r = affine.load %m[6, 11] : memref<16x16xi32>
    return %r : i32
  }
}

// omp and acc: regions that hold only a terminator, braces around operands, and recipes named by symbol.
omp.declare_reduction @add : f32
init {
^bb0(%unused: f32):
  %zero = arith.constant 0.0 : f32
  omp.yield(%zero : f32)
}
combiner {
^bb0(%left: f32, %right: f32):
  %sum = arith.addf %left, %right : f32
  omp.yield(%sum : f32)
}
omp.private {type = private} @own : i32
omp.critical.declare @lock
func.func private @work(index)
func.func @openmp(%n: index, %total: !llvm.ptr, %scratch: !llvm.ptr, %threads: i32, %cell: memref<i32>) {
  omp.parallel { omp.terminator }
  omp.parallel num_threads(%threads : i32)
  private(@own %scratch -> %mine : !llvm.ptr) {
    omp.barrier
    "acme.probe"(%mine) : (!llvm.ptr) -> ()
    omp.wsloop reduction(@add %total -> %partial : !llvm.ptr) {
      omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {
        func.call @work(%i) : (index) -> ()
        omp.yield
      }
    }
    omp.critical(@lock) {
      omp.terminator
    }
    omp.atomic.update %cell : memref<i32> {
    ^bb0(%old: i32):
      %new = arith.addi %old, %threads : i32
      omp.yield(%new : i32)
    }
    omp.terminator
  }
  return
}
acc.private.recipe @fresh : memref<4xf32> init {
^bb0(%like: memref<4xf32>):
  %new = memref.alloca() : memref<4xf32>
  acc.yield %new : memref<4xf32>
}
func.func @openacc(%buffer: memref<4xf32>, %n: index, %gangs: i32, %device: i32) {
  %copy = acc.copyin varPtr(%buffer : memref<4xf32>) -> memref<4xf32> {name = "buffer"}
  %own = acc.private varPtr(%buffer : memref<4xf32>) recipe(@fresh) -> memref<4xf32>
  acc.parallel dataOperands(%copy : memref<4xf32>) num_gangs({%gangs : i32, %device : i32})
  private(%own : memref<4xf32>) wait({devnum: %device : i32, %gangs : i32}) {
    acc.loop control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
      func.call @work(%i) : (index) -> ()
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.kernels {
    acc.terminator
  } attributes {selfAttr}
  acc.serial { acc.yield }
  return
}

// gpu, nvvm and async: clauses on lines of their own, ops that are only a name, and nested symbols.
module attributes {gpu.container_module, acme.entry = @launch} {
  gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
    gpu.func @scale(%buffer: memref<8xf32>, %by: f32)
        workgroup(%shared: memref<8xf32, #gpu.address_space<workgroup>>)
        private(%own: memref<1xf32, #gpu.address_space<private>>) kernel {
      %i = gpu.thread_id x
      %x = memref.load %buffer[%i] : memref<8xf32>
      gpu.barrier
      "acme.probe"(%x) : (f32) -> ()
      %sum = gpu.all_reduce %x uniform {
      ^bb0(%left: f32, %right: f32):
        %both = arith.addf %left, %right : f32
        gpu.yield %both : f32
      } : (f32) -> f32
      memref.store %sum, %shared[%i] : memref<8xf32, #gpu.address_space<workgroup>>
      gpu.printf "%f @scale // %x\0A", %by : f32
      gpu.return
    }
  }
  func.func private @helper(memref<8xf32>)
  func.func @launch(%buffer: memref<8xf32>, %n: index, %bytes: i32, %by: f32, %c: i1) {
    %start = gpu.wait async
    %done = gpu.launch_func async [%start] @kernels::@scale
    blocks in (%n, %n, %n)
    threads in (%n, %n, %n)
    dynamic_shared_memory_size %bytes
    args(%buffer : memref<8xf32>, %by : f32)
    gpu.launch_func @kernels : // MLIR reads the two colons one by one
      : @"scale" blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%buffer : memref<8xf32>, %by : f32)
    gpu.launch blocks(%bx, %by_, %bz) in (%gx = %n, %gy = %n, %gz = %n)
    threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
    dynamic_shared_memory_size %bytes
    workgroup(%tile : memref<4xf32, 3>) {
      memref.store %by, %tile[%tx] : memref<4xf32, 3>
      gpu.terminator
    }
    gpu.launch blocks(%bx, %by_, %bz) in (%gx = %n, %gy = %n, %gz = %n)
               threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) { gpu.terminator }
    scf.if %c {
      nvvm.memory.barrier <cta>
      func.call @helper(%buffer) : (memref<8xf32>) -> ()
    } else {
      nvvm.barrier0
    }
    scf.if %c {
      nvvm.read.ptx.sreg.tid.x : i32
      func.call @helper(%buffer) : (memref<8xf32>) -> ()
    }
    scf.if %c {
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<alias>}
      nvvm.cp.async.wait.group 0
    }
    gpu.wait [%done]
    return
  }
  async.func @later(%x: f32) -> !async.value<f32> {
    %token, %value = async.execute -> !async.value<f32> {
      async.yield %x : f32
    }
    %next = async.execute [%token] (%value as %plain: !async.value<f32>) {
      "acme.probe"(%plain) : (f32) -> ()
      async.yield
    }
    async.await %next : !async.token
    %again = async.call @later(%x) : (f32) -> !async.value<f32>
    return %x : f32
  }
}

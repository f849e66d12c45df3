// A tiled buffer is the value of one task and the operand of the next.
// RESULT: 22
// LOWERING: async
!t = memref<16xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
func.func @main() -> i32 {
  %t0, %made = async.execute -> !async.value<!t> {
    %v = arith.constant 11 : i32
    %m = memref.alloc() : !t
    affine.store %v, %m[6] : !t
    async.yield %m : !t
  }
  %t1 = async.execute [%t0] (%made as %m: !async.value<!t>) {
    %v = affine.load %m[6] : !t
    %w = arith.addi %v, %v : i32
    affine.store %w, %m[9] : !t
    async.yield
  }
  async.await %t1 : !async.token
  %m = async.await %made : !async.value<!t>
  %r = affine.load %m[9] : !t
  return %r : i32
}

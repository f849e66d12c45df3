// scf.forall's bounds and step prove that four lanes stay inside a tile, as scf.parallel's already do.
// RESULT: 3
// LOWERING: forall
!t = memref<64xi32, affine_map<(i) -> (i floordiv 8, i mod 8)>>
func.func @main() -> i32 {
  %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %m = memref.alloc() : !t
  scf.forall (%i) = (0) to (64) step (4) {
    vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<4xi32>, !t
  }
  %r = affine.load %m[46] : !t
  return %r : i32
}

// scf.parallel reduces to the larger of several tiled buffers.
// RESULT: 3
!t = memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %low = arith.constant -1 : i32
  %first = memref.alloc() : !t
  affine.store %low, %first[5] : !t
  %best = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%first) -> !t {
    %m = memref.alloc() : !t
    %v = arith.index_cast %i : index to i32
    affine.store %v, %m[5] : !t
    scf.reduce(%m : !t) {
    ^bb0(%a: !t, %b: !t):
      %x = affine.load %a[5] : !t
      %y = affine.load %b[5] : !t
      %more = arith.cmpi sgt, %x, %y : i32
      %c = arith.select %more, %a, %b : !t
      scf.reduce.return %c : !t
    }
  }
  %r = affine.load %best[5] : !t
  return %r : i32
}

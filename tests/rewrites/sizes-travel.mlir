// RESULT: 7
// A lost size crosses a result group, a loop, a select, a branch and a function value.
!t = memref<?xi64, affine_map<(i) -> (i floordiv 4, i mod 4)>>

// EXPECT: ML304
func.func private @make(%n: index) -> (!t {acme.fresh}, i1, !t) {
  %a = memref.alloc(%n) : !t
  %fixed = memref.alloc() : memref<7xi64, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  %b = memref.cast %fixed : memref<7xi64, affine_map<(i) -> (i floordiv 4, i mod 4)>> to !t
  %no = arith.constant false
  return %a, %no, %b : !t, i1, !t
}

// EXPECT: ML304
func.func private @length(%m: !t {llvm.noalias}) -> index {
  %c0 = arith.constant 0 : index
  %n = memref.dim {acme.tag} %m, %c0 : !t loc("model.py":3:1)
  return %n : index
}

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r:3 = call @make(%c5) : (index) -> (!t, i1, !t)
  %s:2 = scf.for %i = %c0 to %c5 step %c1 iter_args(%x = %r#0, %y = %r#2) -> (!t, !t) {
    scf.yield %y, %x : !t, !t
  }
  %picked = arith.select %r#1, %s#1, %s#0 : !t
  cf.br ^done(%picked : !t)
^done(%m: !t):
  %f = func.constant @length : (!t) -> index
  %n = func.call_indirect %f(%m) : (!t) -> index
  %wide = arith.index_cast %n : index to i64
  return %wide : i64
}

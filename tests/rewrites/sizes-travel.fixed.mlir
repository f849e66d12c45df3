// RESULT: 7
// A lost size crosses a result group, a loop, a select, a branch and a function value.

// EXPECT: ML304
func.func private @make(%n: index) -> (memref<?x?xi64> {acme.fresh}, index, i1, memref<?x?xi64>, index) {
  %c3 = arith.constant 3 : index
  %index = arith.addi %n, %c3 : index
  %c2 = arith.constant 2 : index
  %a_extent0 = arith.shrsi %index, %c2 : index
  %a_extent1 = arith.constant 4 : index
  %a = memref.alloc(%a_extent0, %a_extent1) : memref<?x?xi64>
  %fixed = memref.alloc() : memref<2x4xi64>
  %b = memref.cast %fixed : memref<2x4xi64> to memref<?x?xi64>
  %no = arith.constant false
  %c7 = arith.constant 7 : index
  return %a, %n, %no, %b, %c7 : memref<?x?xi64>, index, i1, memref<?x?xi64>, index
}

// EXPECT: ML304
func.func private @length(%m: memref<?x?xi64> {llvm.noalias}, %m_size0: index) -> index {
  %c0 = arith.constant 0 : index
  %c0_1 = arith.constant 0 : index loc("model.py":3:1)
  %n = arith.addi %m_size0, %c0_1 {acme.tag} : index loc("model.py":3:1)
  return %n : index
}

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r:5 = call @make(%c5) : (index) -> (memref<?x?xi64>, index, i1, memref<?x?xi64>, index)
  %s:4 = scf.for %i = %c0 to %c5 step %c1 iter_args(%x = %r#0, %x_size0 = %r#1, %y = %r#3, %y_size0 = %r#4) -> (memref<?x?xi64>, index, memref<?x?xi64>, index) {
    scf.yield %y, %y_size0, %x, %x_size0 : memref<?x?xi64>, index, memref<?x?xi64>, index
  }
  %picked = arith.select %r#2, %s#2, %s#0 : memref<?x?xi64>
  %picked_size0 = arith.select %r#2, %s#3, %s#1 : index
  cf.br ^done(%picked, %picked_size0 : memref<?x?xi64>, index)
^done(%m: memref<?x?xi64>, %m_size0: index):
  %f = func.constant @length : (memref<?x?xi64>, index) -> index
  %n = func.call_indirect %f(%m, %m_size0) : (memref<?x?xi64>, index) -> index
  %wide = arith.index_cast %n : index to i64
  return %wide : i64
}

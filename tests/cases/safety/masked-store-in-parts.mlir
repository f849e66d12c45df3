// WHAT: A masked store whose lanes a request separates is still a store, in either syntax.
// LAYOUTS-LEFT: none
// RESULT: 91
func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %m = memref.alloc() {memlayout.layout = affine_map<(i, j) -> (j, i)>} : memref<2x2xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<2x2xi32>)
  %mask = arith.constant dense<[true, false]> : vector<2xi1>
  %nines = arith.constant dense<9> : vector<2xi32>
  "vector.maskedstore"(%m, %zero, %zero, %mask, %nines) : (memref<2x2xi32>, index, index, vector<2xi1>, vector<2xi32>) -> ()
  %stored = affine.load %m[0, 0] : memref<2x2xi32>
  %skipped = affine.load %m[0, 1] : memref<2x2xi32>
  %tens = arith.muli %stored, %ten : i32
  %sum = arith.addi %tens, %skipped : i32
  return %sum : i32
}

// WHAT: One loop indexes both axes of the output.
// RESULT: 1

#t = affine_map<(i) -> (i floordiv 2, i mod 2)>
func.func @main() -> i64 {
  %one = arith.constant 1 : i64
  %z = arith.constant 0 : i64
  %a = memref.alloc() : memref<4xi64, #t>
  %o = memref.alloc() : memref<4x4xi64>
  linalg.fill ins(%one : i64) outs(%a : memref<4xi64, #t>)
  linalg.fill ins(%z : i64) outs(%o : memref<4x4xi64>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} ins(%a : memref<4xi64, #t>) outs(%o : memref<4x4xi64>) {
  ^bb0(%x: i64, %y: i64):
    linalg.yield %x : i64
  }
  %r = affine.load %o[3, 3] : memref<4x4xi64>
  return %r : i64
}

// FLAGS: --remove-views
// RESULT: 8
// NO-TWIN
// LLVM moves these i1 lanes one byte at a time; with a static unit stride it would read 8 bits of one byte. Keep the view, or move single lanes.
!v = memref<8xi1, strided<[?], offset: ?>>
func.func private @count(%v: !v) -> i32 {
  %c0 = arith.constant 0 : index
  %f = arith.constant false
  %x = vector.transfer_read %v[%c0], %f {in_bounds = [true]} : !v, vector<8xi1>
  %y = arith.extui %x : vector<8xi1> to vector<8xi32>
  %r = vector.reduction <add>, %y : vector<8xi32> into i32
  return %r : i32
}
func.func @main() -> i32 {
  %t = arith.constant true
  %a = memref.alloc() : memref<8xi1>
  linalg.fill ins(%t : i1) outs(%a : memref<8xi1>)
  %v = memref.cast %a : memref<8xi1> to !v
  %r = call @count(%v) : (!v) -> i32
  return %r : i32
}

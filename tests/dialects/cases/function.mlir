// A dialect's own function, call and return. A column travels through them.
// FLAGS: --remove-views --config {dir}/acme.toml
// LOWERING: acme
// RESULT: 7
!column = memref<3xi32, strided<[4], offset: ?>>
memref.global "private" @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
"acme.func"() <{function_type = (!column, index) -> i32, sym_name = "pick", sym_visibility = "private"}> ({
^bb0(%column: !column, %row: index):
  %v = memref.load %column[%row] : !column
  "acme.return"(%v) : (i32) -> ()
}) : () -> ()
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.addi %c1, %c2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %last = memref.subview %table[0, %c3] [3, 1] [1, 1] : memref<3x4xi32> to !column
  %r = "acme.call"(%last, %c1) <{callee = @pick}> : (!column, index) -> i32
  return %r : i32
}

// RESULT: 2
// BY-NAME
!t = memref<2x2xi32, affine_map<(i, j) -> (j, i)>>
"memref.global"() <{sym_name = "g", type = !t, initial_value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>}> {sym_name = "main"} : () -> ()
"func.func"() <{function_type = (!t) -> i32, sym_name = "read"}> ({
^bb0(%m: !t):
  %v = "affine.load"(%m) <{map = affine_map<() -> (0, 1)>}> {map = affine_map<() -> (1, 1)>} : (!t) -> i32
  func.return %v : i32
}) {sym_name = "other"} : () -> ()

func.func @main() -> i32 {
  %m = memref.get_global @g : !t
  %v = call @read(%m) : (!t) -> i32
  return %v : i32
}

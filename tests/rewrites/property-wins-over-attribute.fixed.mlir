// RESULT: 2
// BY-NAME
"memref.global"() <{sym_name = "g", type = memref<2x2xi32>, initial_value = dense<[[1, 3], [2, 4]]> : tensor<2x2xi32>}> {sym_name = "main"} : () -> ()
"func.func"() <{function_type = (memref<2x2xi32>) -> i32, sym_name = "read"}> ({
^bb0(%m: memref<2x2xi32>):
  %v = "affine.load"(%m) <{map = affine_map<() -> (1, 0)>}> {map = affine_map<() -> (1, 0)>} : (memref<2x2xi32>) -> i32
  func.return %v : i32
}) {sym_name = "other"} : () -> ()

func.func @main() -> i32 {
  %m = memref.get_global @g : memref<2x2xi32>
  %v = call @read(%m) : (memref<2x2xi32>) -> i32
  return %v : i32
}

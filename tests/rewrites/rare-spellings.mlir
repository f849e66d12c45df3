!t = memref<2x2xi32, affine_map<(i, j) -> (j, i)>>
memref.global @a : !t = dense<[[1, 2], [3, 4]]>
#name = "two"
"func.func"() <{res_attrs = [{acme.sym_name = "other"}, {}], function_type = () -> (index, index), "sym_name" = #name, sym_visibility = "private"}> ({
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  func.return %c0, %c1 : index, index
}) : () -> ()
"func.func"() <{arg_attrs = [{acme.sym_name = "other"}], function_type = (!t) -> (), "sym_name" = "touch" : none}> ({
^bb0(%m: !t):
  func.return
}) : () -> ()

func.func @main() -> i32 {
  %m = memref.get_global @a : !t
  %r:2 = call @two() : () -> (index, index)
  call @touch(%m) : (!t) -> ()
  // MLIR reads this as [%r#1, %r#1].
  %v = affine.load %m[%r#1, %r] : !t
  return %v : i32
}

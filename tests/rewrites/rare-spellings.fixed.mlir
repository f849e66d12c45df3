memref.global @a : memref<2x2xi32> = dense<[[1, 3], [2, 4]]>
#name = "two"
"func.func"() <{res_attrs = [{acme.sym_name = "other"}, {}], function_type = () -> (index, index), "sym_name" = #name, sym_visibility = "private"}> ({
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  func.return %c0, %c1 : index, index
}) : () -> ()
"func.func"() <{arg_attrs = [{acme.sym_name = "other"}], function_type = (memref<2x2xi32>) -> (), "sym_name" = "touch" : none}> ({
^bb0(%m: memref<2x2xi32>):
  func.return
}) : () -> ()

func.func @main() -> i32 {
  %m = memref.get_global @a : memref<2x2xi32>
  %r:2 = call @two() : () -> (index, index)
  call @touch(%m) : (memref<2x2xi32>) -> ()
  // MLIR reads this as [%r#1, %r#1].
  %r_1 = affine.apply affine_map<(d0) -> (d0)>(%r#1)
  %v = affine.load %m[%r_1, %r_1] : memref<2x2xi32>
  return %v : i32
}

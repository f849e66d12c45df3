#tile = affine_map<(i) -> (i floordiv 4, i mod 4)>
"func.func"() <{function_type = (memref<?xf32>, index) -> (), sym_name = "pack"}> ({
^bb0(%plain: memref<?xf32>, %n: index):
  %m = "memref.alloc"(%n) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xf32, #tile>
  "memref.copy"(%plain, %m) : (memref<?xf32>, memref<?xf32, #tile>) -> ()
  "func.return"() : () -> ()
}) : () -> ()

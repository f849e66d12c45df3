"func.func"() <{function_type = (memref<?xf32>, index) -> (), sym_name = "pack"}> ({
^bb0(%plain: memref<?xf32>, %n: index):
  %m_extent0 = "affine.apply"(%n) <{map = affine_map<(d0) -> (d0 ceildiv 4)>}> : (index) -> index
  %m_extent1 = "affine.apply"() <{map = affine_map<() -> (4)>}> : () -> index
  %m = "memref.alloc"(%m_extent0, %m_extent1) <{operandSegmentSizes = array<i32: 2, 0>}> : (index, index) -> memref<?x?xf32>
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %plain_size0 = "memref.dim"(%plain, %c0) : (memref<?xf32>, index) -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  "scf.for"(%c0, %plain_size0, %c1) ({
  ^bb0(%i: index):
    %element = "memref.load"(%plain, %i) : (memref<?xf32>, index) -> f32
    %m_i0 = "affine.apply"(%i) <{map = affine_map<(d0) -> (d0 floordiv 4)>}> : (index) -> index
    %m_i1 = "affine.apply"(%i) <{map = affine_map<(d0) -> (d0 mod 4)>}> : (index) -> index
    "memref.store"(%element, %m, %m_i0, %m_i1) : (f32, memref<?x?xf32>, index, index) -> ()
    "scf.yield"() : () -> ()
  }) : (index, index, index) -> ()
  "func.return"() : () -> ()
}) : () -> ()

// MLIR cannot parse `%r#1` among the operands of the default block, nor `%r` twice in one subscript.
// FLAGS: --decompose-tuples
// BY-NAME
func.func @size(%n: index, %k: i32) -> index {
  %c0 = arith.constant 0 : index
  %r:2 = affine.delinearize_index %n into (4, 4) : index, index
  %m_extent0 = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%r#1)
  %m_extent1 = affine.apply affine_map<() -> (4)>()
  %m = memref.alloc(%m_extent0, %m_extent1) : memref<?x?xi32>
  %r_1 = affine.apply affine_map<(d0) -> (d0)>(%r#1)
  cf.switch %k : i32, [
    default: ^exit(%m, %r_1 : memref<?x?xi32>, index),
    3: ^exit(%m, %r#1 : memref<?x?xi32>, index)
  ]
^exit(%arrived: memref<?x?xi32>, %arrived_size0: index):
  %size = affine.apply affine_map<(d0) -> (d0)>(%arrived_size0)
  return %size : index
}

func.func @parts(%k: i32) {
  %t = "acme.make"() : () -> tuple<i32, f32>
  %t_parts:2 = "builtin.unrealized_conversion_cast"(%t) : (tuple<i32, f32>) -> (i32, f32)
  %r:2 = "acme.two"() : () -> (i8, i16)
  %r_1 = builtin.unrealized_conversion_cast %r#1 : i16 to i16
  %t_parts_1 = builtin.unrealized_conversion_cast %t_parts#1 : f32 to f32
  cf.switch %k : i32, [
    default: ^exit(%t_parts, %t_parts_1, %r_1 : i32, f32, i16)
  ]
^exit(%u_0: i32, %u_1: f32, %v: i16):
  return
}

func.func @offsets(%m: memref<120xi32>, %n: index, %zero: i32) {
  %r:2 = affine.delinearize_index %n into (4, 4) : index, index
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      %m_i0 = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 * 16 + d1 + d2 * 16 + d3)>(%i, %j, %r#0, %r#1)
      memref.store %zero, %m[%m_i0] : memref<120xi32>
    }
  }
  return
}

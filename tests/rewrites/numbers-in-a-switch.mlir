// MLIR cannot parse `%r#1` among the operands of the default block, nor `%r` twice in one subscript.
// FLAGS: --decompose-tuples
// BY-NAME
!tiled = memref<?xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
func.func @size(%n: index, %k: i32) -> index {
  %c0 = arith.constant 0 : index
  %r:2 = affine.delinearize_index %n into (4, 4) : index, index
  %m = memref.alloc(%r#1) : !tiled
  cf.switch %k : i32, [
    default: ^exit(%m : !tiled),
    3: ^exit(%m : !tiled)
  ]
^exit(%arrived: !tiled):
  %size = memref.dim %arrived, %c0 : !tiled
  return %size : index
}

func.func @parts(%k: i32) {
  %t = "acme.make"() : () -> tuple<i32, f32>
  %r:2 = "acme.two"() : () -> (i8, i16)
  %packed = builtin.unrealized_conversion_cast %r#1 : i16 to tuple<i16>
  %second = builtin.unrealized_conversion_cast %packed : tuple<i16> to i16
  cf.switch %k : i32, [
    default: ^exit(%t, %second : tuple<i32, f32>, i16)
  ]
^exit(%u: tuple<i32, f32>, %v: i16):
  return
}

!rows = memref<8x8xi32, strided<[16, 1]>>
!block = memref<2x2xi32, strided<[16, 1], offset: ?>>
func.func @offsets(%m: !rows, %n: index, %zero: i32) {
  %r:2 = affine.delinearize_index %n into (4, 4) : index, index
  %s = memref.subview %m[%r#0, %r#1] [2, 2] [1, 1] : !rows to !block
  linalg.fill ins(%zero : i32) outs(%s : !block)
  return
}

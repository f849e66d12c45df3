// On one line, `module` and `call` follow a type that the scanner passes over.
!t = memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!unused = f32
module {
  func.func private @g(%m: !t) {
    return
  }
  func.func @f(%m: !t) {
    %c = arith.constant 0 : index
    call @g(%m) : (!t) -> ()
    return
  }
}

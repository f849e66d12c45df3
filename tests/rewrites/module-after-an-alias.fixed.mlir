// On one line, `module` and `call` follow a type that the scanner passes over.
!unused = f32
module {
  func.func private @g(%m: memref<4x4xf32>) {
    return
  }
  func.func @f(%m: memref<4x4xf32>) {
    %c = arith.constant 0 : index
    call @g(%m) : (memref<4x4xf32>) -> ()
    return
  }
}

// llvm and spirv: keywords before a symbol, successors before a type, and types in their own syntax.
llvm.mlir.global internal constant @text("a // b\00") {addr_space = 0 : i32}
llvm.mlir.global external @table() : !llvm.ptr {
  %address = llvm.mlir.addressof @text : !llvm.ptr
  llvm.return %address : !llvm.ptr
}
llvm.func @personality(...) -> i32
llvm.func internal fastcc @leaf(%x: i32 {llvm.noundef}) -> (i32 {llvm.noundef}) {
  llvm.return %x : i32
}
llvm.func @branches(%x: i32, %f: f32, %pair: !llvm.struct<(i32, // the count
                                                           f32)>) attributes {personality = @personality} {
  %root = llvm.call_intrinsic "llvm.sqrt"(%f) : (f32) -> f32
  llvm.call_intrinsic "llvm.donothing"() : () -> ()
  llvm.inline_asm has_side_effects "nop", "r" %x : (i32) -> ()
  %r = llvm.invoke fastcc @leaf(%x) to ^next(%x : i32) unwind ^pad : (i32) -> i32
^next(%y: i32):
  llvm.switch %y : i32, ^end [
    0: ^next(%x : i32),
    1: ^end
  ]
^pad:
  %caught = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.br ^end
^end:
  llvm.return
}
spirv.module @shader Logical GLSL450 {
  spirv.GlobalVariable @input bind(0, 1) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.SpecConstant @size = 4 : i32
  spirv.func @nothing() "None" {
    spirv.Return
  }
  spirv.func @main() "None" {
    %pointer = spirv.mlir.addressof @input : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
    %c = spirv.Constant true
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^merge
    ^then:
      spirv.FunctionCall @nothing() : () -> ()
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.ControlBarrier <Workgroup>, <Device>, <Acquire|UniformMemory>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

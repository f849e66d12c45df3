// Another dialect's global and the ops that name it keep one type.
// FLAGS: --selective --normalizable-op ml_program.global --normalizable-op ml_program.global_load --normalizable-op npu.*
// BY-NAME
!t = memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

ml_program.global private mutable @free : memref<4x4xf32>
func.func @all_are_declared() -> memref<4x4xf32> {
  %m = ml_program.global_load @free : memref<4x4xf32>
  return %m : memref<4x4xf32>
}

func.func @a_reader_stays() {
  %m = ml_program.global_load @scanned : !t
  // EXPECT: ML101
  "acme.scan"(%m) : (!t) -> ()
  return
}
ml_program.global private mutable @scanned : !t

ml_program.global private mutable @stored : !t
func.func @a_user_is_not_declared(%m: !t) {
  // EXPECT: ML101
  // EXPECT: ML112
  ml_program.global_store @stored = %m : !t
  return
}

#type = !t
// EXPECT: ML102
"acme.global"() {sym_name = "foreign", type = #type} : () -> ()
func.func @the_global_is_not_declared() {
  // EXPECT: ML112
  %m = "npu.read"() {global = @foreign} : () -> !t
  return
}

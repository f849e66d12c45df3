// A declared op changes its own types only, so what it hands a buffer to must change too.
// FLAGS: --selective --normalizable-op npu.*
!t = memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

func.func @to_an_unknown_parent() {
  // EXPECT: ML102
  %r = "acme.region"() ({
    %m = memref.alloc() : !t
    // EXPECT: ML112
    "npu.out"(%m) : (!t) -> ()
  }) : () -> !t
  return
}

func.func @to_a_declared_parent() {
  %r = "npu.region"() ({
    %m = memref.alloc() : !t
    "npu.out"(%m) : (!t) -> ()
  }) : () -> !t
  // EXPECT: ML101
  "acme.scan"(%r) : (!t) -> ()
  return
}

func.func @last_but_no_terminator(%m: !t) {
  affine.for %i = 0 to 4 {
    "npu.relu"(%m) : (!t) -> ()
  }
  return
}

// EXPECT: ML102
ml_program.func @elsewhere(%m: !t) {
  ml_program.return
}

func.func @to_a_foreign_function() {
  %m = memref.alloc() : !t
  // EXPECT: ML112
  "npu.call"(%m) {callee = @elsewhere} : (!t) -> ()
  return
}

func.func @buffers_of_one_type(%from: !t, %to: !t) {
  "npu.copy"(%from, %to) : (!t, !t) -> ()
  // EXPECT: ML101
  "acme.scan"(%to) : (!t) -> ()
  return
}

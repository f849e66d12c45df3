// transform and pdl: lists in braces, regions of one bare op, and quoted names before operands.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @tidy(%target: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %target {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !transform.any_op
    transform.yield
  }
  transform.named_sequence @main(%root: !transform.any_op {transform.readonly}) {
    %any = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %fills = transform.structured.match ops{["linalg.fill"]} attributes {acme.hot} in %root
      : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:2 = transform.structured.tile_using_for %any
    tile_sizes [2, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.include @tidy failures(propagate) (%loops#1) : (!transform.any_op) -> ()
    transform.sequence %fills : !transform.any_op failures(suppress) {
    ^bb0(%fill: !transform.any_op):
      print %fill {name = "fill"} : !transform.any_op
      yield
    }
    transform.alternatives %tiled : !transform.any_op {
    ^bb0(%first: !transform.any_op):
    }, {
    ^bb0(%second: !transform.any_op):
    }
    transform.yield
  }
}
pdl.pattern @swap : benefit(1) {
  %type = type
  %input = operand
  %value = attribute = 10 : i32
  apply_native_constraint "is_small"(%input : !pdl.value)
  %root = operation "acme.old"(%input : !pdl.value) {"count" = %value} -> (%type : !pdl.type)
  rewrite %root {
    %new = operation "acme.new"(%input : !pdl.value) -> (%type : !pdl.type)
    replace %root with %new
  }
}
pdl.pattern : benefit(2) {
  %root = pdl.operation "acme.old"
  pdl.rewrite %root with "lib.rewriter"(%root : !pdl.operation)
}
pdl_interp.func @matcher(%root: !pdl.operation) {
  pdl_interp.check_operation_name of %root is "acme.old" -> ^found, ^end
^found:
  pdl_interp.switch_operand_count of %root to dense<[0, 1]> : vector<2xi32>(^end, ^end) -> ^end
^end:
  pdl_interp.finalize
}

"""The library, as an editor would use it."""

import dataclasses
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import fixtures
import llvm_tools
import pytest

import memlayout
from memlayout import Config, TypeRule, cli

BLOCKED = fixtures.read(fixtures.ROOT / "examples/blocked.mlir")
T = "memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"


def function(name, *ops):
    return f"func.func @{name}(%m: {T}) {{\n" + "".join(f"  {op}\n" for op in ops) + "  return\n}\n"


def call(name):
    return f"call @{name}(%m) : ({T}) -> ()"


def use(op):
    return f'"{op}"(%m) : ({T}) -> ()'


def place_of(text, needle):
    before = text[: text.index(needle)].split("\n")
    return len(before), len(before[-1]) + 1


def test_public_names_resolve():
    assert all(getattr(memlayout, name) for name in memlayout.__all__)
    assert not hasattr(memlayout, "Run")


def test_a_reason_has_its_own_place_and_the_root_cause():
    analysis = memlayout.analyze(BLOCKED)
    [model] = analysis.functions_named("@model")
    [reason] = model.reasons
    assert (model.status, reason.code, reason.range.start.line) == ("blocked", "ML101", 18)
    assert (reason.cause.function, reason.cause.range.start.line, reason.cause.range.start.column) == (
        "activate",
        6,
        3,
    )
    assert [call.message for call in analysis.chain(model)] == [
        "@model calls @layer",
        "@layer calls @activate",
    ]
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.status = "plain"


def test_blocked_status_reaches_callees_siblings_and_recursion():
    text = function("root", use("acme.scan"), call("callee")) + function("callee", call("callee"))
    text += "func.func @between() {\n  call @plain() : () -> ()\n  return\n}\nfunc.func private @plain()\n"
    text += function("sibling", call("callee"), "call @plain() : () -> ()") + function(
        "far", "call @between() : () -> ()"
    )
    statuses = {found.name: found.status for found in memlayout.analyze(text + function("apart")).functions}
    assert statuses == dict.fromkeys(("root", "callee", "sibling", "far"), "blocked") | {
        "between": "plain",
        "plain": "plain",
        "apart": "normalizable",
    }
    selective = memlayout.analyze(text, Config(selective=True))
    assert selective.functions_named("far")[0].status == "normalizable"
    assert memlayout.analyze(text).selective_gain == 1


def test_findings_are_ranked_by_what_fixing_one_frees():
    text = function("small", use("one.op"))
    text += function("twice", use("first.op"), use("second.op")) + "".join(
        function(f"t{n}", call("twice")) for n in range(5)
    )
    text += function("big", use("big.op"), use("big.op")) + "".join(
        function(f"b{n}", call("big")) for n in range(3)
    )
    found = [
        (d.message.split()[0], len(d.sites), d.holds, d.frees) for d in memlayout.analyze(text).diagnostics
    ]
    assert found == [("big.op", 2, 4, 4), ("one.op", 1, 1, 1), ("first.op", 1, 6, 0), ("second.op", 1, 6, 0)]


def test_a_view_of_a_plain_buffer_takes_no_credit_from_a_fix():
    view = "%p = memref.alloc() : memref<8xf32>\n  %w = memref.subview %p[1] [2] [1] : memref<8xf32> to "
    view += "memref<2xf32, strided<[1], offset: 1>>"
    text = function("small", use("one.op")) + function("big", view, use("big.op"))
    text += function("caller", view, call("big"))
    found = [(d.message.split()[0], d.holds, d.frees) for d in memlayout.analyze(text).diagnostics]
    assert found == [("big.op", 2, 2), ("one.op", 1, 1), ("%w", 2, 0)]


def test_a_long_chain_is_one_finding():
    text = function("f0", use("acme.scan")) + "".join(
        function(f"f{n + 1}", call(f"f{n}")) for n in range(3000)
    )
    analysis = memlayout.analyze(text)
    [finding] = analysis.diagnostics
    assert (finding.frees, len(finding.chain)) == (3001, 3000)
    assert analysis.why(analysis.functions[-1]).statement == "@f3000 is blocked"


def test_buffer_under_a_position():
    analysis = memlayout.analyze(BLOCKED)
    at_use = analysis.buffer_at(*place_of(BLOCKED, "%image[13"))
    assert (at_use.name, at_use.new_type, at_use.padding_bytes) == ("%image", "memref<4x4x4x4xf32>", 240)
    assert analysis.buffer_at(25, 50) == at_use  # on the type
    assert analysis.buffer_at(*place_of(BLOCKED, "%pixel")) is None
    assert analysis.buffer_at(999, 1) is None
    groups = [
        analysis.buffer_at(*place_of(BLOCKED, text)).group for text in ("%x: memref", "%x = ", "%weights")
    ]
    assert groups[0] == groups[1] != groups[2]


def test_edits_for_one_independent_set():
    text = f"#tile = affine_map<(i) -> (i floordiv 4, i mod 4)>\nmemref.global @g : {T} = dense<0.0>\n"
    read = f"%g = memref.get_global @g : {T}"
    text += function("a", call("b")) + function("b", read) + function("c", read)
    text += "func.func @alone(%m: memref<8xf32, #tile>) {\n  return\n}\n"
    analysis = memlayout.analyze(text)
    a, alone = analysis.functions[0], analysis.functions[-1]
    first = fixtures.applied(text, analysis.edits(a))
    assert [found.status for found in memlayout.analyze(first).functions] == ["plain"] * 3 + ["normalizable"]
    assert "#tile =" in first and "#tile" not in fixtures.applied(text, analysis.edits(alone))
    assert memlayout.normalize(first).text == memlayout.normalize(text).text


def test_top_level_code_changes_with_the_functions_that_it_touches():
    text = (
        function("f") + function("alone") + f"%m0 = memref.alloc() : {T}\nfunc.call @f(%m0) : ({T}) -> ()\n"
    )
    analysis = memlayout.analyze(text)
    assert [len(analysis.edits(found)) for found in analysis.functions] == [3, 1]


def test_results_of_earlier_rewrites_point_at_the_original_lines():
    text = f"""func.func @f(%t: tuple<i32,
                    {T}>) {{
  %k, %m = builtin.unrealized_conversion_cast %t : tuple<i32, {T}> to i32, {T}
  {use("acme.scan")}
  return
}}"""
    analysis = memlayout.analyze(text, Config(decompose_tuples=True, fold_shapes=True))
    assert [(d.code, d.sites[0].range.start.line) for d in analysis.diagnostics] == [
        ("ML101", 4),
        ("ML401", 1),
    ]


def test_threads_get_the_right_answers():
    texts = [
        function("f", use(f"acme.op{n}"), "%c = arith.constant 0 : index").replace("8x", f"{n + 5}x")
        for n in range(24)
    ]

    def work(n):
        rewrite = memlayout.normalize(texts[n], Config(normalizable_ops=[f"acme.op{n}"] * (n % 2)))
        return rewrite.analysis.functions[0].status, f"memref<{-(-(n + 5) // 4)}x4xf32>" in rewrite.text

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(24))) == [("blocked", False), ("normalizable", True)] * 12
    assert gc.isenabled()


def test_the_collector_is_left_alone_beside_other_threads():
    states = []
    rule = TypeRule(lambda type_: states.append(gc.isenabled()))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(memlayout.decompose_types, function("f"), [rule]).result()
    assert set(states) == {True}


def test_a_dropped_analysis_frees_its_ops_without_the_collector():
    text = "".join(function(f"f{n}", f"%v = affine.load %m[{n % 8}] : {T}") for n in range(200))
    memlayout.analyze(text)  # the libraries that it loads leave garbage of their own
    gc.collect()
    memlayout.analyze(text)
    assert gc.collect() < 200


def test_an_analysis_survives_pickling_and_prints_nothing(capfd):
    analysis = memlayout.analyze(BLOCKED, Config(indexed_ops={"a.b": "plain"}))
    copy = pickle.loads(pickle.dumps(analysis))
    assert (copy, copy.edits()) == (analysis, analysis.edits())
    assert capfd.readouterr() == ("", "")


def test_users_indexed_ops():
    text = function(
        "f", f"%v = acme.peek %m[7] : {T}", f"%i = arith.constant 5 : index\n  acme.poke %v, %m[%i] : {T}"
    )
    output = memlayout.normalize(text, Config(indexed_ops={"acme.peek": "affine", "acme.po*": "plain"})).text
    assert "acme.peek %m[1, 3] : memref<2x4xf32>" in output
    assert "acme.poke %v, %m[%m_i0, %m_i1] : memref<2x4xf32>" in output


def test_indices_in_generic_syntax_lead_to_the_right_declaration():
    text = function("f", "%i = arith.constant 5 : index", f'"acme.poke"(%m, %i) : ({T}, index) -> ()')
    [advice] = memlayout.analyze(text).diagnostics
    assert (advice.code, advice.fix) == ("ML113", ('indexed-ops."acme.poke" = "plain"',))
    output = memlayout.normalize(text, Config(indexed_ops={"acme.poke": "plain"})).text
    assert '"acme.poke"(%m, %m_i0, %m_i1) : (memref<2x4xf32>, index, index)' in output


def test_a_proof_that_gives_up_claims_no_counterexample():
    steps = [f"%v{n + 1} = arith.addi %v{n}, %v0 : index" for n in range(31)]
    read = f"%x = vector.transfer_read %m[%v31], %pad : {T}, vector<4xf32>"
    text = function("f", "%v0 = arith.constant 0 : index", "%pad = arith.constant 0.0 : f32", *steps, read)
    assert memlayout.analyze(text).diagnostics[0].message.endswith("too complex to decide")


def test_a_misshapen_initializer_is_not_made_valid():
    text = "memref.global @w : memref<2x3xi8, affine_map<(i, j) -> (j, i)>> = dense<[[1, 2], [3, 4], [5, 6]]>"
    rewrite = memlayout.normalize(text)
    assert (rewrite.text, rewrite.analysis.diagnostics[0].code) == (text, "ML110")


def test_a_dotted_keyword_is_not_taken_for_a_declared_op():
    text = function("f", f"acme.use kind zlow.fast (%m) : {T}")
    assert memlayout.normalize(text).text == text


def test_the_first_rule_that_applies_wins_and_parts_split_again():
    halves = TypeRule(lambda type_: {"i64": ["i32", "i32"]}.get(type_))
    nothing = TypeRule(lambda type_: [] if type_ in ("i64", "none") else None)
    text = "func.func private @f(tuple<i64, f32>, none, i8)"
    assert (
        memlayout.decompose_types(text, [halves, nothing, memlayout.tuple_rule()]).text
        == "func.func private @f(i32, i32, f32, i8)"
    )
    with pytest.raises(ValueError, match="never stop"):
        memlayout.decompose_types(text, [TypeRule(lambda type_: [type_])])


FLOATS = TypeRule(lambda type_: ["f32", "f32"] if type_ == "complex<f32>" else None)
BUFFERS = TypeRule(lambda type_: [type_.replace("tensor", "memref")] if type_.startswith("tensor<") else None)
AWKWARD_USES = {
    "a dim that bounds a loop": """func.func @f(%t: tensor<?xf32>, %c0: index) {
      affine.for %i = 0 to 4 {
        %n = tensor.dim %t, %c0 : tensor<?xf32>
        affine.for %j = 0 to %n {}
      }
      return
    }""",
    "a region that takes no other op": """!cell = memref<complex<f32>>
    func.func @f(%x: !cell, %v: !cell, %z: complex<f32>) {
      omp.atomic.capture {
        omp.atomic.read %v = %x : !cell, !cell, complex<f32>
        omp.atomic.write %x = %z : !cell, complex<f32>
      }
      return
    }""",
    "a spelling that the rule does not know": """func.func private @g(complex <f32>)
    func.func @f(%z: complex<f32>) {
      call @g(%z) : (complex<f32>) -> ()
      return
    }""",
}


@pytest.mark.parametrize("kind", AWKWARD_USES)
def test_a_rebuilt_value_is_valid_where_it_is_used(kind):
    output = memlayout.decompose_types(AWKWARD_USES[kind], [FLOATS, BUFFERS]).text
    assert "unrealized_conversion_cast" in llvm_tools.opt(output)


def test_a_function_value_that_an_unknown_op_takes_keeps_its_type():
    text = """func.func private @g(tuple<i1, i8>)
func.func private @other(tuple<i1, i1>)
func.func @f(%t: tuple<i1, i8>) {
  %g = func.constant @g : (tuple<i1, i8>) -> ()
  "acme.keep"(%g) : ((tuple<i1, i8>) -> ()) -> ()
  call @g(%t) : (tuple<i1, i8>) -> ()
  return
}"""
    rewrite = memlayout.decompose_types(text, [memlayout.tuple_rule()])
    printed = llvm_tools.opt(rewrite.text)
    assert all(
        part in printed for part in ("@g(tuple<i1, i8>)", "@other(i1, i1)", "@f(%arg0: i1, %arg1: i8)")
    )
    assert "ML403" in [diagnostic.code for diagnostic in rewrite.analysis.diagnostics]


def test_a_million_elements_move():
    values = ", ".join(
        f"[{', '.join(str(row * 1000 + column) for column in range(1000))}]" for row in range(1000)
    )
    text = f"memref.global @w : memref<1000x1000xi32, affine_map<(i, j) -> (j, i)>> = dense<[{values}]>"
    output = memlayout.normalize(text).text
    assert output.startswith("memref.global @w : memref<1000x1000xi32> = dense<[[0, 1000, 2000, ")
    assert output.endswith(", 998999, 999999]]>")


def test_indices_grow_their_own_segment_and_not_an_empty_one():
    type_ = "memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"
    load = f'"acme.ld"(%m, %i) <{{operandSegmentSizes = array<i32: 1, 0, 1>}}> : ({type_}, index) -> ()'
    text = f"func.func @f(%m: {type_}, %i: index) {{\n  {load}\n  return\n}}"
    assert "array<i32: 1, 0, 2>" in memlayout.normalize(text, Config(indexed_ops={"acme.ld": "plain"})).text


def test_a_config_cannot_be_changed_but_can_be_copied():
    config = Config(indexed_ops={"a.b": "plain"})
    with pytest.raises(TypeError):
        config.indexed_ops["c.d"] = "plain"
    assert pickle.loads(pickle.dumps(config)) == config
    assert dataclasses.asdict(config)["indexed_ops"] == {"a.b": "plain"}


@pytest.mark.parametrize("enabled", [True, False])
def test_the_command_line_leaves_the_collector_as_it_found_it(enabled, capfd):
    gc.enable() if enabled else gc.disable()
    before = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    try:
        assert cli.main(["rewrite", str(fixtures.EXAMPLES[0])]) == 0
        assert (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()) == before
    finally:
        gc.enable()


def test_text_that_the_analysis_accepts_has_edits():
    """Only the rewrite asks whether the store writes `%plain`, and its operand is not defined."""
    text = """!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
    func.func @f(%tiled: !tiled, %plain: memref<8xf32>) {
      affine.store %missing, %plain[0] : memref<8xf32>
      linalg.add ins(%plain, %plain : memref<8xf32>, memref<8xf32>) outs(%tiled : !tiled)
      return
    }"""
    assert not memlayout.analyze(text).layouts_stay
    assert "%tiled: memref<2x4xf32>" in memlayout.normalize(text).text

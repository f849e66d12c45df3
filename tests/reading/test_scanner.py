"""The scanner finds what mlir-opt reads, and where it guesses wrongly, a rewrite is only held back."""

import random

import fixtures
import llvm_tools
import pytest
import respacing
from scanner_comparison import Comparison, forms, report

import memlayout
from memlayout.program.outline import Outline

SYNTAX = sorted((fixtures.TESTS / "syntax").glob("*.mlir"))
TILED = "memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"


@pytest.mark.parametrize("path", SYNTAX, ids=fixtures.name)
def test_ops_nesting_uses_and_references_are_those_of_mlir(path):
    for form, text in forms(fixtures.read(path)).items():
        comparison = Comparison(text)
        assert len(comparison.spelled) > 10
        assert report(comparison) == [], form


@pytest.mark.parametrize(
    "path", [p for p in fixtures.ALL if fixtures.llvm_reads(fixtures.read(p))], ids=fixtures.name
)
def test_fixtures_are_scanned_as_mlir_reads_them(path):
    lines = report(Comparison(fixtures.read(path)))
    assert [
        line for line in lines if "missed uses []" not in line
    ] == []  # MLIR reads `[%r#1, %r]` as one value


def test_the_comparison_notices_a_wrong_guess():
    text = 'emitc.func @f(%c: i1) {\n  if %c { call_opaque "a"() : () -> () verbatim "b" }\n  return\n}'
    assert [what for _, what in Comparison(text).differences()] == ["missed op emitc.verbatim"]


def everything_named(text):
    """The uses and the symbols, whichever op they are counted to."""
    ops = Outline(text, skim=False).ops
    values = {value for op in ops for value in (*op.results, *(use.value for use in op.uses)) if value}
    uses = sorted(use.spelling for value in values for use in value.uses)
    return uses, sorted(symbol.path for op in ops for symbol in op.symbols)


@pytest.mark.parametrize("style", respacing.GAPS)
@pytest.mark.parametrize("path", SYNTAX, ids=fixtures.name)
def test_no_spacing_hides_a_use_or_a_reference(path, style):
    source = fixtures.read(path)
    for seed in range(10):
        assert everything_named(respacing.respaced(source, style, random.Random(seed))) == everything_named(
            source
        )


@pytest.mark.parametrize(
    "first",
    [
        "acme.fence <all>",
        "acme.make : i32",
        "acme.set = 1",
        "acme.pick, 2",
        "make : i32",
        "acme.at[0]",
        "nop",
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_call_is_found_whatever_op_opens_its_region(first, gap):
    call = f"func.call @make() : () -> {TILED}"
    text = f"func.func private @make() -> {TILED}\nfunc.func @f(%c: i1) {{\n"
    text += f"scf.if %c {{{gap}{first}{gap}{call}{gap}}}\nreturn\n}}"
    assert memlayout.normalize(text).text == text.replace(TILED, "memref<2x4xi32>")


@pytest.mark.parametrize(
    "other", ["acme.launch @use {\n  acme.yield\n}", "acme.table {\n  acme.row @use {\n  a.b\n}\n}"]
)
def test_an_op_with_a_region_does_not_take_the_name_of_a_function(other):
    text = f"{other}\nfunc.func private @use(%m: {TILED}) {{\n  return\n}}"
    assert [found.code for found in memlayout.analyze(text).diagnostics] == ["ML118"]


@pytest.mark.parametrize(
    "op",
    [
        'acme.run "lib.consume"(%t) : (!t) -> ()',
        'acme.run %x "method"(%t) : (!t) -> ()',
        'acme.run\n    "lib.consume"(%t) : (!t) -> ()',
        "acme.run fast store %t : !t",
        "acme.run %x\n  with_pair %t : !t",
    ],
)
def test_new_text_never_goes_inside_an_op(op):
    text = f"!t = tuple<i8, i8>\nfunc.func @f(%t: !t, %x: i8) {{\n  {op}\n  return\n}}"
    assert (
        op.replace("%t", "%t_whole")
        in memlayout.normalize(text, memlayout.Config(decompose_tuples=True)).text
    )


def test_a_wrapped_clause_stays_with_the_loop_that_awaits_its_body():
    loop = f"acme.loop %i = %n : index\nunroll %n {{\n%x = memref.load %m[%i] : {TILED}\n}}"
    text = f"func.func @f(%m: {TILED}, %n: index) {{\nacme.scope {{\n{loop}\n}}\nreturn\n}}"
    assert not memlayout.analyze(text).layouts_stay


@pytest.mark.parametrize("path", SYNTAX, ids=fixtures.name)
def test_each_dialect_survives_every_rewrite(path):
    source = fixtures.read(path)
    config = memlayout.Config(selective=True, fold_shapes=True, decompose_tuples=True)
    assert llvm_tools.opt(memlayout.normalize(source, config).text) == llvm_tools.opt(source)

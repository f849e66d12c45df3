"""Requested layouts: what follows one, and what refuses it."""

import math
import re
from itertools import product

import llvm_tools
import pytest

import memlayout
from memlayout import Config, InputError

SWAP = "affine_map<(i, j) -> (j, i)>"
ASK = f"{{memlayout.layout = {SWAP}}}"
T = "memref<2x3xi32>"
FILL = f"""affine.for %i = 0 to 2 {{
    affine.for %j = 0 to 3 {{
      %n = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
      %v = arith.index_cast %n : index to i32
      affine.store %v, %b[%i, %j] : {T}
    }}
  }}"""
PROGRAM = f"""memref.global "private" @g : {T} = dense<[[1, 2, 3], [4, 5, 6]]>
func.func private @corner(%m: {T}) -> i32 {{
  %v = affine.load %m[1, 0] : {T}
  return %v : i32
}}
func.func @main() -> i32 {{
  %b = memref.alloc() : {T}
  {FILL}
  %g = memref.get_global @g : {T}
  %x = call @corner(%b) : ({T}) -> i32
  %y = affine.load %g[0, 2] : {T}
  %r = arith.addi %x, %y : i32
  return %r : i32
}}
"""


def function(body, signature="()", visibility=""):
    return f"func.func {visibility} @f{signature} {{\n  {body}\n}}\n"


def refusal(text, **options):
    with pytest.raises(InputError) as raised:
        memlayout.normalize(text, Config(**options))
    with pytest.raises(InputError, match=re.escape(raised.value.message)):
        memlayout.analyze(text, Config(**options))
    return raised.value


@pytest.mark.parametrize(
    ("request_", "changed"),
    [
        ("@main:%b=(i, j) -> (j, i)", {"%b", "%m"}),
        ("@corner:%m=(i,j)->(j,i)", {"%b", "%m"}),
        ("@corner:argument0=" + SWAP, {"%b", "%m"}),
        ("@g=(i, j) -> (j, i)", {"@g", "%g"}),
        ("@main:%g=(i, j) -> (j, i)", {"@g", "%g"}),
    ],
)
def test_a_flag_reaches_its_group_and_nothing_else(request_, changed):
    rewrite = memlayout.normalize(PROGRAM, Config(layouts=[request_]))
    assert {(one.name, one.new_type) for one in rewrite.analysis.buffers} == {
        (name, "memref<3x2xi32>") for name in changed
    }
    assert llvm_tools.run(rewrite.text) == llvm_tools.run(PROGRAM) == 13


@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic",)])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("alloc()", f"alloc() {ASK}"),
        ("alloc()", f"alloc() {{alignment = 64 : i64, memlayout.layout = {SWAP}, z}}"),
        (f"%m: {T}", f"%m: {T} {ASK}"),
        ("6]]>", f"6]]> {ASK}"),
    ],
)
def test_an_attribute_survives_mlir_opt_and_is_consumed(old, new, flags):
    text = memlayout.normalize(llvm_tools.opt(PROGRAM.replace(old, new), *flags)).text
    assert "memlayout" not in text and "memref<3x2xi32>" in text
    assert llvm_tools.run(text) == 13
    assert memlayout.normalize(text).text == text


def test_only_the_attribute_and_what_follows_it_change():
    other = "%v = memref.subview %a[1] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>"
    body = f"// memlayout.layout = {SWAP}\n  %b = memref.alloc() {ASK} : {T}\n  {other}\n  return"
    rewrite = memlayout.normalize(function(body, "(%a: memref<4xi32>)"))
    assert rewrite.text == function(body.replace(f"{ASK} : {T}", ": memref<3x2xi32>"), "(%a: memref<4xi32>)")
    assert {one.code for one in rewrite.analysis.diagnostics} == {"ML205", "ML320"}


def test_analysis_shows_the_padding_and_the_way():
    analysis = memlayout.analyze(PROGRAM, Config(layouts=["@main:%b=(i, j) -> (i, j floordiv 4, j mod 4)"]))
    assert {one.padding_bytes for one in analysis.buffers} == {2 * 4}
    assert "follows %b in @main through func.func" in repr(
        analysis.why(analysis.functions_named("corner")[0])
    )


@pytest.mark.parametrize(
    ("request_", "says"),
    [
        ("@main:%nothing=(i, j) -> (j, i)", "names no buffer"),
        ("@nothing=(i, j) -> (j, i)", "names no buffer"),
        ("%b=(i, j) -> (j, i)", "must look like"),
        ("@main:%b=(i) -> (i)", "rank 2"),
        ("@main:%b=(i, j) -> (i + j)", "not one-to-one"),
        ("@main:%b=(i, j) -> (i, j - 1)", "is -1"),
        ("@main:%b=(i, j)[s] -> (i, j + s)", "symbol"),
        ("@main:%b=(i, j) -> (j,", "cannot give %b"),
        ("@main:%b=7", "expected an affine map"),
        ("@main:%b=#missing", "undefined alias"),
    ],
)
def test_a_bad_request_is_an_error(request_, says):
    assert says in refusal(PROGRAM, layouts=[request_]).message


ALLOC = f"%b = memref.alloc() {ASK} : {T}\n  "
ROW = "memref<3xi32, strided<[1]>>"
REFUSED = {
    "two requests differ": PROGRAM.replace("alloc()", f"alloc() {ASK}").replace(
        f"%m: {T}", f"%m: {T} {{memlayout.layout = affine_map<(i, j) -> (i * 4 + j)>}}"
    ),
    "ML522": function(f"{ALLOC}return %b : {T}", f"() -> {T}"),
    "reaches @out": f"func.func private @out({T})\n"
    + function(f"{ALLOC}call @out(%b) : ({T}) -> ()\n  return"),
    "acme.scan": function(f'{ALLOC}"acme.scan"(%b) : ({T}) -> ()\n  return'),
    "acme.row": function(
        f"{ALLOC}%r = memref.subview %b[0, 0] [1, 3] [1, 1] : {T} to {ROW}\n"
        f'  "acme.row"(%r) : ({ROW}) -> ()\n  return'
    ),
    "where the elements lie": function(
        f"{ALLOC}%p = memref.extract_aligned_pointer_as_index %b : {T} -> index\n  return %p : index",
        "() -> index",
    ),
    "vector_load needs": function(f"{ALLOC}%v = affine.vector_load %b[0, 0] : {T}, vector<6xi32>\n  return"),
    "unranked": function(f"{ALLOC}%u = memref.cast %b : {T} to memref<*xi32>\n  return"),
    "has a layout already": function(f"%b = memref.alloc() {ASK} : memref<2x3xi32, {SWAP}>\n  return"),
    "must stand on": function(f"%c = arith.constant {ASK} 0 : index\n  return"),
    "it is a view": function("return", f"(%m: {T} {ASK})", "private")
    + f"""func.func @g(%a: memref<6xi32>) {{
      %m = memref.expand_shape %a [[0, 1]] output_shape [2, 3] : memref<6xi32> into {T}
      call @f(%m) : ({T}) -> ()
      return
    }}""",
}


@pytest.mark.parametrize("says", REFUSED)
def test_a_request_that_cannot_be_met_whole_is_refused(says):
    assert says in refusal(REFUSED[says]).message


def test_a_public_signature_changes_if_it_carries_the_request():
    text = function(f"{ALLOC}return %b : {T}", f"() -> ({T} {ASK})")
    assert "() -> (memref<3x2xi32>)" in memlayout.normalize(text).text


def test_a_request_spreads_through_files():
    definition, _, rest = PROGRAM.partition("func.func @main")
    global_, _, corner = definition.replace("private @corner", "@corner").partition("\n")
    main = f"{global_}\nfunc.func private @corner({T}) -> i32\nfunc.func @main{rest}"
    texts = {"corner.mlir": corner, "main.mlir": main.replace("alloc()", f"alloc() {ASK}")}
    rewrites = memlayout.normalize_files(texts)
    assert "%m: memref<3x2xi32>" in rewrites["corner.mlir"].text
    assert llvm_tools.run_linked([one.text for one in rewrites.values()]) == 13


def test_a_request_and_flattening_combine():
    text = memlayout.normalize(PROGRAM, Config(layouts=["@main:%b=(i, j) -> (j, i)"], flatten=True)).text
    assert "%m[1] : memref<6xi32>" in text and "2x3" not in text
    assert llvm_tools.run(text) == 13


def test_flattening_keeps_public_signatures_on_request_and_says_so():
    text = function(f"%v = affine.load %m[1, 0] : {T}\n  return", f"(%m: {T})")
    rewrite = memlayout.normalize(text, Config(flatten=True, keep_public=True))
    assert rewrite.text == text
    assert {one.code for one in rewrite.analysis.diagnostics} == {"ML115", "ML504"}


def test_a_refusal_comes_before_the_rewrite_that_flattening_reads():
    """Half of a refused request would not be valid MLIR."""
    part = "memref<2x2xi32, strided<[3, 1]>>"
    text = f"""func.func private @take(%v: {part}) {{\n  return\n}}
    func.func @f(%c: i1) {{
      %a = memref.alloc() {ASK} : {T}
      %b = memref.alloc() : {T}
      %x = memref.subview %a[0, 0] [2, 2] [1, 1] : {T} to {part}
      %y = memref.subview %b[0, 0] [2, 2] [1, 1] : {T} to {part}
      %z = arith.select %c, %x, %y : {part}
      %other = memref.subview %a[0, 0] [2, 2] [1, 1] : {T} to {part}
      call @take(%other) : ({part}) -> ()
      return
    }}"""
    assert "[ML521]" in refusal(text, flatten=True).message


def test_a_request_that_is_never_closed_has_a_place():
    error = refusal(function(f"%b = memref.alloc() {ASK.replace('>}', '}')} : {T}\n  return"))
    assert error.line == 2


def test_a_request_stops_at_a_function_that_c_calls_though_another_file_declares_it():
    texts = {
        "f.mlir": function("return", f"(%m: {T}) attributes {{llvm.emit_c_interface}}"),
        "g.mlir": f"""func.func private @f({T})
            func.func @g() {{\n{ALLOC}call @f(%b) : ({T}) -> ()\nreturn }}""",
    }
    with pytest.raises(InputError, match="ML522"):
        memlayout.normalize_files(texts)


@pytest.mark.parametrize(
    "options", [{"flatten": True}, {"layouts": ["@main:%b=(i, j) -> (j mod 2, i, j floordiv 2)"]}]
)
@pytest.mark.parametrize(("results", "vector"), [("j, i", "3x2"), ("i, 0, j", "2x2x3"), ("0, j, i", "2x3x2")])
def test_a_masked_transfer_that_permutes_or_broadcasts_moves_in_parts(options, results, vector):
    count, flags = math.prod(map(int, vector.split("x"))), ", ".join(["true"] * (results.count(",") + 1))
    text = f"""func.func @main() -> i32 {{
      %b = memref.alloc() : {T}
      {FILL}
      %c0 = arith.constant 0 : index
      %pad = arith.constant 77 : i32
      %mask = arith.constant dense<[[true, false, true], [true, true, false]]> : vector<2x3xi1>
      %v = vector.transfer_read %b[%c0, %c0], %pad, %mask
        {{in_bounds = [{flags}], permutation_map = affine_map<(i, j) -> ({results})>}}
        : {T}, vector<{vector}xi32>
      %flat = vector.shape_cast %v : vector<{vector}xi32> to vector<{count}xi32>
      %weights = arith.constant dense<{[3**at for at in range(count)]}> : vector<{count}xi32>
      %products = arith.muli %flat, %weights : vector<{count}xi32>
      %sum = vector.reduction <add>, %products : vector<{count}xi32> into i32
      return %sum : i32
    }}"""
    lanes = [
        dict(zip(results.split(", "), at, strict=True))
        for at in product(*map(range, map(int, vector.split("x"))))
    ]
    values = (77 if (at["i"], at["j"]) in ((0, 1), (1, 2)) else at["i"] * 10 + at["j"] for at in lanes)
    output = memlayout.normalize(text, Config(**options)).text
    assert T not in output
    assert llvm_tools.run(output) == sum(value * 3**at for at, value in enumerate(values))


def test_a_buffer_with_run_time_sizes_takes_a_request_and_then_one_axis():
    text = PROGRAM.partition("\n")[2].replace(T, "memref<?x?xi32>").replace("%x, %y", "%x, %x")
    text = re.sub(r".*%g\b.*\n", "", text).replace("alloc()", f"alloc(%two, %three) {ASK}")
    text = text.replace("  %b =", "%two = arith.constant 2 : index\n%three = arith.constant 3 : index\n%b =")
    output = memlayout.normalize(text, Config(flatten=True)).text
    assert "?x?" not in output and llvm_tools.run(output) == llvm_tools.run(text) == 20


def test_pointers_that_deallocation_compares_do_not_stop_a_request():
    text = f"""func.func @main() -> i32 {{
      %true = arith.constant true
      %b = memref.alloc() {ASK} : {T}
      %other = memref.alloc() : {T}
      {FILL}
      %x = affine.load %b[1, 2] : {T}
      bufferization.dealloc (%b, %other : {T}, {T}) if (%true, %true)
      return %x : i32
    }}"""
    lowered = llvm_tools.opt(text, "--bufferization-lower-deallocations")
    assert "dealloc_helper" in lowered
    output = memlayout.normalize(lowered).text
    assert "memref<3x2xi32>" in output and llvm_tools.run(output) == 12

"""Each warning's advice, applied to that warning's example, leaves no layout."""

import re

import fixtures
import llvm_tools
import pytest

import memlayout
from memlayout.codes import catalogue


def flags(more):
    return lambda text: (text, more)


def edit(*pairs):
    def apply(text):
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        return text, ""

    return apply


def copy_for(op, name, laid_out, plain):
    """Give the op a copy that has no layout."""

    def apply(text):
        line = re.search(rf".*{op}.*", text)[0]
        lines = [f"%copy = memref.alloc() : {plain}", f"memref.copy {name}, %copy : {laid_out} to {plain}"]
        return text.replace(
            line, "\n".join([*lines, line.replace(name, "%copy").replace(laid_out, plain)])
        ), ""

    return apply


REMEDIES = {
    "ML101": [flags("--normalizable-op acme.scan"), copy_for("acme.scan", "%m", "!tiled", "memref<8xf32>")],
    "ML102": [flags("--normalizable-op acme.receive")],
    "ML103": [flags("--externals assume")],
    "ML104": [copy_for("memref.cast", "%m", "memref<3x4xf32, strided<[8, 1]>>", "memref<3x4xf32>")],
    "ML105": [edit(("%m[2]", "%m[4]"))],
    "ML106": [flags("--remove-views")],
    "ML107": [flags("--pass-sizes"), edit(("func.func @", "func.func private @"))],
    "ML108": [edit(("!tiled>) ", "!tiled>, %n: index) "), ("  %n = memref.dim %m, %c0 : !tiled\n", ""))],
    "ML109": [lambda text: (llvm_tools.opt(text, "--convert-linalg-to-loops"), "")],
    "ML110": [
        edit(("sparse<[[0, 1]], [7]>", "dense<[[0, 7], [0, 0]]>")),
        edit(("sparse<[[0, 1]], [7]>", "uninitialized")),
    ],
    "ML111": [
        lambda text: copy_for("assume_alignment", "%m", "!shifted", "memref<8xf32>")(
            text.replace("return %a", "return %m")
        )
    ],
    "ML112": [
        edit(
            (
                '"acme.export"() {data = @w} : () -> ()',
                "memref.global @copy : memref<2x2xi8> = uninitialized\n"
                '"acme.export"() {data = @copy} : () -> ()',
            )
        )
    ],
    "ML113": [copy_for("acme.touch", "%m", "!tiled", "memref<8xf32>")],
    "ML114": [copy_for("acme.send", "%row", "!row", "memref<9xi32>")],
    "ML115": [flags("--no-keep-public"), edit(("func.func @", "func.func private @"))],
    "ML116": [edit((" {initial_value = dense<2> : tensor<2xi8>}", ""))],
    "ML117": [flags("--pass-sizes"), edit((" attributes {llvm.emit_c_interface}", ""))],
    "ML118": [flags("--normalizable-op acme.register")],
    "ML119": [edit(("func.func @", "func.func private @"))],
    "ML201": [edit(("[s] -> (i + s)", " -> (i + 2)")), flags("--remove-views")],
    "ML202": [flags("--remove-views")],
    "ML203": [edit(("j - i", "j - i + 3"))],
    "ML204": [edit(("4611686018427387904", "4"))],
    "ML205": [flags("--remove-views")],
    "ML206": [edit(("!acme.future<", ""), (">>>)", ">>)"))],
    "ML207": [
        flags("--assume-contiguous"),
        flags("--pass-sizes"),
        edit(("func.func @", "func.func private @")),
    ],
    "ML208": [edit((", strided<[?], offset: ?>", ""))],
}


def test_every_warning_has_a_remedy_here():
    assert REMEDIES.keys() == {code for code in catalogue() if "ML100" < code < "ML300"}


@pytest.mark.parametrize(("code", "remedy"), [(code, one) for code, some in REMEDIES.items() for one in some])
def test_the_remedy_leaves_no_layout(code, remedy):
    entry = catalogue()[code]
    text, more = remedy(entry.example)
    config = fixtures.config_from(f"{entry.flags} {more}")
    for rewrite in memlayout.normalize_files(fixtures.files_of(text), config).values():
        assert not rewrite.analysis.layouts_stay
        if code != "ML113":  # its op has a syntax of its own
            assert llvm_tools.count_layouts(llvm_tools.opt(rewrite.text)) == 0


def test_the_bufferizers_option_removes_the_layouts_of_calls():
    text = """func.func private @first(%t: tensor<4xf32>) -> f32 {
      %c0 = arith.constant 0 : index
      %x = tensor.extract %t[%c0] : tensor<4xf32>
      return %x : f32
    }
    func.func @f() -> f32 {
      %t = arith.constant dense<1.0> : tensor<4xf32>
      %x = call @first(%t) : (tensor<4xf32>) -> f32
      return %x : f32
    }"""
    bufferize = "--one-shot-bufferize=bufferize-function-boundaries"
    [advice] = [
        one for one in memlayout.analyze(llvm_tools.opt(text, bufferize)).diagnostics if one.code == "ML202"
    ]
    option = re.search(r"function-boundary\S+map", advice.help)[0]
    assert not memlayout.analyze(llvm_tools.opt(text, f"{bufferize} {option}")).layouts_stay


@pytest.mark.parametrize(
    "change",
    [
        ("vector_load %m[%i] : !banks, vector<2xf32>", "load %m[%i] : !banks"),
        ("i mod 2, i floordiv 2", "i floordiv 2, i mod 2"),
    ],
)
def test_a_cyclic_partition_is_not_told_to_align(change):
    text = """!banks = memref<8xf32, affine_map<(i) -> (i mod 2, i floordiv 2)>>
    func.func @f(%m: !banks) {
      affine.for %i = 0 to 8 step 2 {
        %v = affine.vector_load %m[%i] : !banks, vector<2xf32>
      }
      return
    }"""
    [advice] = memlayout.analyze(text).diagnostics
    assert (advice.code, "cyclic partition" in advice.help) == ("ML105", True)
    assert not memlayout.analyze(text.replace(*change)).layouts_stay


def test_a_real_window_at_the_edge_is_not_told_to_assume_that_it_is_contiguous():
    text = fixtures.read(fixtures.TESTS / "rewrites/window-at-the-edge.mlir")
    [advice] = memlayout.analyze(text, fixtures.config_of(text)).diagnostics
    assert "--assume-contiguous" not in (*advice.fix, *advice.help.split())
    config = fixtures.config_from(f"{fixtures.header(text, 'FLAGS')} {advice.fix[0]}")
    assert not memlayout.analyze(text, config).layouts_stay


@pytest.mark.parametrize(
    "op",
    [
        "amx.tile_load %m[%i, %i] : !tiled into !amx.tile<16x16xi32>",
        "arm_sme.tile_load %m[%i, %i] : !tiled, vector<[4]x[4]xi32>",
    ],
)
def test_an_op_that_moves_a_tile_is_not_offered_as_indexed(op):
    text = f"""!tiled = memref<32x32xi32, affine_map<(i, j) -> (j, i)>>
    func.func @f(%m: !tiled, %i: index) {{
      %tile = {op}
      return
    }}"""
    [advice] = memlayout.analyze(text).diagnostics
    assert not re.search("--(indexed|normalizable)-op", " ".join([*advice.fix, advice.help]))

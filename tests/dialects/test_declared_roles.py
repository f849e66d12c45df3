"""The `[ops]` table: its errors, ops in a syntax of their own, and the roles that a report offers."""

import pickle
import subprocess
import sys
import tomllib
from pathlib import Path

import fixtures
import pytest

import memlayout
from memlayout import Config

ACME = Config.load(Path(__file__).parent / "cases" / "acme.toml")
VIEWS = Config(**{**vars(ACME), "remove_views": True, "assume_contiguous": True})
TYPES = """!t = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!d = memref<?xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!w = memref<2x4xf32, strided<[8, 1], offset: 4>>
!any = memref<4xf32, strided<[?], offset: ?>>
"""


def module(body, outside=""):
    uses = {"%m": "!t", "%a": "!any"}
    arguments = "".join(f"{name}: {type_}, " for name, type_ in uses.items() if name in body)
    window = "%w = memref.subview %p[0, 4] [2, 4] [1, 1] : memref<4x8xf32> to !w\n" if "%w" in body else ""
    head = f"func.func @f({arguments}%p: memref<4x8xf32>, %i: index, %v: f32)"
    return f"{TYPES}{outside}\n{head} {{\n{window}{body}\nreturn\n}}\n"


def warnings(text, config):
    return [one for one in memlayout.analyze(text, config).diagnostics if one.severity == "warning"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('"a.b" = { role = "kernel" }', "unknown role 'kernel' for a.b"),
        ('"a.b" = { role = ["dense"] }', "unknown role"),
        ('"a.b" = "dense"', "must be a quoted op name with a role"),
        ('a.b = { role = "block" }', "must be a quoted op name with a role"),
        ('"a.b" = { role = "dense" }', "needs 'writes'"),
        ('"a.b" = { role = "dense", writes = [-1] }', "needs 'writes'"),
        ('"a.b" = { role = "block", writes = [0] }', "takes no 'writes'"),
    ],
)
def test_a_bad_entry_is_an_error_at_its_line(line, message, tmp_path):
    (path := tmp_path / "memlayout.toml").write_text(f'[ops]\n"x.y" = {{ role = "call" }}\n{line}\n')
    with pytest.raises(memlayout.InputError, match=message) as raised:
        Config.load(path)
    assert raised.value.line == 3


def test_the_table_is_frozen_and_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(ACME)) == ACME
    with pytest.raises(TypeError):
        ACME.ops["acme.square"]["writes"] = ()


@pytest.mark.parametrize(
    "body",
    [
        '"acme.square"(%m) : (!t) -> ()',
        '"acme.square"(%m, %i) : (!t, index) -> ()',
        '%r = "acme.square"(%p, %p) : (memref<4x8xf32>, memref<4x8xf32>) -> !t',
        "acme.square %i, %m, %m : !t",
        '"acme.tile_load"(%m) : (!t) -> ()',
        '%r = "acme.alloc"(%i) : (index) -> !t',
        '%r:2 = "acme.alloc"() : () -> (!t, !t)',
        '"acme.launch"(%m, %i) ({\n^bb0(%x: !t):\n"acme.end"() : () -> ()\n}) : (!t, index) -> ()',
        '"acme.launch"(%m) : (!t) -> ()',
        '"acme.call"(%m) : (!t) -> ()',
        '"acme.task"(%m) : (!t) -> ()',
    ],
)
def test_an_op_that_does_not_fit_its_role_is_a_finding(body):
    text = module(body)
    assert any(one.code == "ML111" and "does not fit" in one.sites[0].message for one in warnings(text, ACME))
    assert memlayout.normalize(text, ACME).text == text


@pytest.mark.parametrize(
    ("body", "outside", "expected"),
    [
        ("acme.relu %a : !any", "", "acme.relu %a : memref<4xf32>"),
        ("%r = acme.relu %a : !any -> f32", "", "acme.relu %a : memref<4xf32> -> f32"),
        ("%r = acme.peek %w[%i, %i] : !w", "", "acme.peek %p[%i, %w_i1] : memref<4x8xf32>"),
        ("%r = acme.tile_load %w[%i, %i] : !w -> vector<2x2xf32>", "", "%p[%i, %w_i1] : memref<4x8xf32> ->"),
        (
            "acme.square ins(%m : !t) outs(%w : !w)\n%z = arith.addi %i, %i : index",
            "",
            "outs(%w_dense : memref<2x4xf32>)",
        ),
        ("%r = acme.alloc(%i) : memref<?xf32, strided<[2]>>", "", "acme.alloc(%r_extent0) : memref<?xf32>"),
        (
            "acme.launch (%x = %m, %y = %v) : !t, f32 {\naffine.store %y, %x[5] : !t\n}",
            "",
            "memref<2x4xf32>, f32 {\naffine.store %y, %x[1, 1]",
        ),
        (
            "%r = acme.spawn @g(%m) : (!t) -> !t",
            "acme.task private @g(%x: !t) -> !t {\nacme.return %x : !t\n}",
            "@g(%x: memref<2x4xf32>) -> memref<2x4xf32>",
        ),
    ],
)
def test_a_change_of_types_works_in_custom_syntax(body, outside, expected):
    rewrite = memlayout.normalize(module(body, outside), VIEWS)
    assert not rewrite.analysis.layouts_stay
    assert expected in rewrite.text


def test_a_result_of_the_views_type_keeps_it():
    text = module("%r = acme.relu %a : !any")
    assert memlayout.normalize(text, VIEWS).text == text


@pytest.mark.parametrize(
    "body",
    [
        "%r = acme.alloc(%i) : !d",
        "%n = memref.alloc(%i) : !d\nacme.launch (%x = %n) : !d {\n%k = memref.dim %x, %i : !d\n}",
    ],
)
def test_added_operands_need_the_generic_form(body):
    [finding] = warnings(module(body), ACME)
    assert "generic form" in finding.sites[0].message


KERNEL = """"x.op"() <{function_type = (!t) -> (), sym_name = "g"}> ({
^bb0(%x: !t):
  "x.end"() : () -> ()
}) : () -> ()"""


@pytest.mark.parametrize(
    ("body", "outside", "role"),
    [
        ('"x.op"(%i, %m) : (index, !t) -> ()', "", "dense"),
        ('"x.op"(%w) : (!w) -> ()', "", "dense"),
        ('%r = "x.op"(%i) : (index) -> !d', "", "allocation"),
        ('%r = "x.op"(%m, %i) : (!t, index) -> f32', "", "plain"),
        ("x.op %v, %m[%i] : !t", "", "plain"),
        ('%r = "x.op"(%w, %i, %i) : (!w, index, index) -> f32', "", "plain"),
        ('%r = "x.op"(%w, %i, %i) : (!w, index, index) -> vector<2x2xf32>', "", "block"),
        ("%r = x.op %w[%i, %i] : !w into !x.tile<2x2>", "", "block"),
        ('"x.op"(%m) ({\n^bb0(%x: !t):\n"x.end"() : () -> ()\n}) : (!t) -> ()', "", "region"),
        ('"x.op"(%m) {callee = @g} : (!t) -> ()', "func.func private @g(!t)", "call"),
        ("", KERNEL, "function"),
    ],
)
def test_the_role_that_is_offered_frees_the_buffer(body, outside, role):
    text = module(body, outside)
    offered = {line for one in warnings(text, Config(remove_views=True)) for line in one.fix[-1:]}
    [line] = [line for line in offered if f'"{role}"' in line]
    keys = {key.replace("-", "_"): value for key, value in tomllib.loads(line).items()}
    assert warnings(text, Config(remove_views=True, **keys)) == []


@pytest.mark.parametrize(
    "body",
    [
        '%r = "x.op"(%m, %i) : (!t, index) -> vector<4xf32>',
        '"x.op"(%m, %i, %i) : (!t, index, index) -> ()',
        '"x.op"(%m, %i, %m, %i) : (!t, index, !t, index) -> ()',
        "%r = x.op %m[%i] : !t -> !x.tile<4>",
        "x.op %m[%i], 4 : !t",
        "x.op %m[%i], %i : !t",
        "%r = tosa.custom %m[%i] : !t",
        '"shard.op"(%m) : (!t) -> ()',
    ],
)
def test_nothing_is_offered_for_several_tiled_elements_or_for_llvms_ops(body):
    [finding] = warnings(module(body), Config())
    assert finding.fix == ()


def test_a_module_without_these_dialects_does_not_load_them():
    words = [sys.executable, "-X", "importtime", "-m", "memlayout", "rewrite", "examples/matmul.mlir"]
    loaded = subprocess.run(words, capture_output=True, text=True, cwd=fixtures.ROOT, check=True).stderr
    assert "memlayout.roles.access" in loaded
    assert [name for name in ("blocks", "whole", "dense", "carriers") if f"roles.{name}" in loaded] == []

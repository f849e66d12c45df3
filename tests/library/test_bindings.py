"""The library takes the modules and operations of MLIR's Python bindings, and no other objects."""

from pathlib import Path

import fixtures
import pytest

import memlayout

TEXT = fixtures.read(fixtures.ROOT / "examples/program/kernels.mlir")
TAKERS = [
    memlayout.analyze,
    memlayout.normalize,
    memlayout.fold_shapes,
    memlayout.Document,
    lambda given: memlayout.decompose_types(given, []),
    lambda given: memlayout.Workspace({"a": given}),
    lambda given: memlayout.analyze_files({"a": given}),
    lambda given: memlayout.normalize_files({"a": given}),
]


@pytest.fixture
def ir():
    module = pytest.importorskip("iree.compiler.ir")
    with module.Context():
        yield module


def locations(module):
    [function] = module.body.operations
    return [str(op.location) for op in (function, *function.regions[0].blocks[0].operations)]


@pytest.mark.parametrize(
    "part", [lambda one: one, lambda one: one.operation, lambda one: one.body.operations[0]]
)
def test_a_round_trip_keeps_the_locations(ir, part):
    module = ir.Module.parse(TEXT)
    before = str(module)
    rewritten = ir.Module.parse(memlayout.normalize(part(module)).text)
    assert rewritten.operation.verify()
    assert str(rewritten) == str(ir.Module.parse(memlayout.normalize(TEXT).text)) != before == str(module)
    assert locations(rewritten) == locations(module)


def test_a_large_constant_is_not_elided(ir):
    text = (
        f"memref.global @g : memref<2x500xi32, affine_map<(i, j) -> (j, i)>> = dense<{[[*range(500)]] * 2}>"
    )
    rewritten = memlayout.normalize(ir.Module.parse(text)).text
    assert str(ir.Module.parse(rewritten)) == str(ir.Module.parse(memlayout.normalize(text).text))


@pytest.mark.parametrize("take", TAKERS)
def test_each_entry_point_takes_a_module_but_no_part_that_is_no_op(ir, take):
    module = ir.Module.parse(TEXT)
    assert take(module)
    with pytest.raises(TypeError, match="not Block"):
        take(module.body)


@pytest.mark.parametrize("take", TAKERS)
@pytest.mark.parametrize(
    ("given", "said"), [(None, "not NoneType"), (b"", "decode text"), (Path("a.mlir"), "read the file")]
)
def test_another_type_is_refused(take, given, said):
    with pytest.raises(TypeError, match=said):
        take(given)


def test_names_and_options_have_their_types_too():
    with pytest.raises(TypeError, match="a mapping from names"):
        memlayout.analyze_files([TEXT])
    with pytest.raises(TypeError, match="the name of a text"):
        memlayout.analyze_files({Path("a.mlir"): TEXT})
    with pytest.raises(TypeError, match="Config or None, not dict"):
        memlayout.analyze(TEXT, {"selective": True})

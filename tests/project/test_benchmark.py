"""The benchmark must time real work on valid modules."""

import subprocess
import sys

import fixtures
import llvm_tools
import pytest

import memlayout

sys.path.append(str(fixtures.ROOT / "benchmarks"))
import editing
import kernels
import modules
import typing_client

RACES = kernels.races(32, 8, 1)


@pytest.mark.parametrize("shape", modules.SHAPES)
def test_generated_module_is_valid_and_only_the_chain_is_blocked(shape):
    source = "".join(modules.SHAPES[shape](2))
    assert llvm_tools.count_layouts(llvm_tools.opt(source))
    rewrite = memlayout.normalize(source, memlayout.Config(remove_views=shape == "views"))
    assert bool(llvm_tools.count_layouts(llvm_tools.opt(rewrite.text))) == (shape == "chain")


def test_the_spread_files_link(tmp_path):
    subprocess.run([sys.executable, modules.__file__, "calls", "6", tmp_path, "3"], check=True)
    texts = {path.name: llvm_tools.opt(path.read_text()) for path in tmp_path.iterdir()}
    assert [one.analysis.diagnostics for one in memlayout.normalize_files(texts).values()] == [()] * 3


@pytest.mark.parametrize("name", RACES)
def test_both_sides_of_a_race_compute_the_same(name):
    llvm_tools.require()
    assert len(kernels.best_seconds(RACES[name], 1)) == 2  # it raises if they differ


def test_the_typing_client_gets_every_answer():
    assert len(typing_client.session("".join(modules.SHAPES["calls"](4)))) == 4


@pytest.mark.parametrize("case", editing.CASES.values(), ids=editing.CASES)
def test_each_editing_case_is_typed_into_a_valid_program(case, tmp_path):
    path = editing.write(case._replace(functions=20, files=min(case.files, 3)), tmp_path)
    assert typing_client.session(path.read_text(), path.as_uri())["One key"] > 0

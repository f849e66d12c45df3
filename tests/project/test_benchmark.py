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

RACES = {**kernels.races(32, 8, 1), "Request": kernels.matmul_by_columns(32)}
NETWORKS = ["layers", "model"]


@pytest.mark.parametrize("shape", modules.SHAPES)
def test_generated_module_is_valid_and_only_unknown_ops_block_it(shape):
    source = "".join(modules.SHAPES[shape](1 if shape == "filters" else 2))
    assert llvm_tools.count_layouts(llvm_tools.opt(source))
    rewrite = memlayout.normalize(
        source, memlayout.Config(remove_views=shape in ["views", "connected", *NETWORKS])
    )
    assert bool(llvm_tools.count_layouts(llvm_tools.opt(rewrite.text))) == (shape in ("chain", "line"))


@pytest.mark.parametrize("target", ["emitc", "bare-ptr"])
@pytest.mark.parametrize("shape", NETWORKS)
def test_a_network_reaches_its_target_through_copies_of_its_kernel(shape, target):
    rewrite = memlayout.normalize("".join(modules.SHAPES[shape](3)), memlayout.Config(target=target))
    printed = llvm_tools.opt(rewrite.text)
    assert "?" not in printed
    assert printed.count("func.func private @dense") == 3
    assert ("dense_resource" in printed, "{-#" in rewrite.text) == (target != "emitc",) * 2


def test_the_request_transposes_one_operand():
    race = RACES["Request"]
    assert memlayout.normalize(race.source, race.config).text != race.source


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

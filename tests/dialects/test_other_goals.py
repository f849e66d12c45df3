"""The options that change plain buffers give valid output beside every dialect, and settle in one run."""

import dataclasses

import fixtures
import llvm_tools
import pytest

import memlayout

CASES = sorted((fixtures.TESTS / "dialects/cases").glob("*.mlir"))


@pytest.mark.parametrize("options", [{"flatten": True}, {"target": "emitc"}], ids=str)
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_output_verifies(path, options):
    for source in fixtures.read(path).replace("{dir}", str(path.parent)).split("// -----"):
        config = dataclasses.replace(fixtures.config_of(source), **options)
        output = memlayout.normalize(source, config).text
        llvm_tools.opt(output)
        assert memlayout.normalize(output, config).text == output


def test_a_function_keeps_its_axes_if_a_declared_op_may_call_it():
    text = """func.func private @kernel(%m: memref<2x3xf32>) {
      return
    }
    func.func @f(%m: memref<2x3xf32>) {
      "acme.spawn"(%m) {callee = @kernel} : (memref<2x3xf32>) -> ()
      return
    }"""
    assert memlayout.normalize(text, memlayout.Config(flatten=True, normalizable_ops=["acme.*"])).text == text

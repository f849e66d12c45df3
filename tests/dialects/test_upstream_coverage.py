"""Each op whose definition names a memref is described, or listed as keeping its layout."""

import json
import subprocess

import fixtures
import llvm_tools
import pytest

from memlayout.dialects import described_ops

INCLUDE = llvm_tools.HOME / "include"
FILES = """AMDGPU/IR/AMDGPU AMX/AMX Affine/IR/AffineOps ArmSME/IR/ArmSMEOps Bufferization/IR/BufferizationOps
    GPU/IR/GPUOps MPI/IR/MPIOps MemRef/IR/MemRefOps NVGPU/IR/NVGPUOps Shard/IR/ShardOps
    SparseTensor/IR/SparseTensorOps Vector/IR/VectorOps X86Vector/X86Vector XeGPU/IR/XeGPUOps"""


def ops_on_memrefs(path):
    words = [llvm_tools.HOME / "bin" / "llvm-tblgen", "--dump-json", "-I", INCLUDE, "-I", path.parent, path]
    records = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)

    def names_a_memref(reference):
        record = records[reference["def"]]
        inner = [record.get("constraint"), record.get("predicate"), *record.get("children", ())]
        is_attribute = "Attr" in record["!superclasses"]
        return not is_attribute and (
            "MemRefType" in record.get("predExpr", "") or any(map(names_a_memref, filter(None, inner)))
        )

    for op in map(records.get, records["!instanceof"]["Op"]):
        if any(names_a_memref(type_) for side in ("arguments", "results") for type_, _ in op[side]["args"]):
            yield f"{records[op['opDialect']['def']]['name']}.{op['opName']}"


@pytest.mark.parametrize("name", FILES.split())
def test_every_op_on_memrefs_is_described_or_listed(name):
    if not (path := INCLUDE / "mlir" / "Dialect" / f"{name}.td").exists():
        pytest.skip("libmlir-22-dev is not installed")
    listed = fixtures.read(fixtures.ROOT / "docs" / "dialects.md").partition("## Ops that keep")[2]
    found = set(ops_on_memrefs(path))
    assert found
    assert {op for op in found - set(described_ops()) if f"`{op}`" not in listed} == set()

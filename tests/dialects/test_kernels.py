"""A kernel as mlir-opt makes it. No GPU runs it: it is lowered to NVVM, and run on the CPU."""

import fixtures
import llvm_tools
import meanings
import pytest

import memlayout

MATMUL = """func.func private @matmul(%a: memref<16x8xi32>, %b: memref<8x16xi32>, %c: memref<16x16xi32>) {
  linalg.matmul ins(%a, %b : memref<16x8xi32>, memref<8x16xi32>) outs(%c : memref<16x16xi32>)
  return
}
func.func @main() -> i32 {
  %a = memref.alloc() : memref<16x8xi32>
  %b = memref.alloc() : memref<8x16xi32>
  %c = memref.alloc() : memref<16x16xi32>
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 8 {
      %n = affine.apply affine_map<(i, j) -> (i * 3 + j * 5 + 1)>(%i, %j)
      %v = arith.index_cast %n : index to i32
      affine.store %v, %a[%i, %j] : memref<16x8xi32>
      affine.store %v, %b[7 - %j, %i] : memref<8x16xi32>
    }
    affine.for %j = 0 to 16 {
      affine.store %zero, %c[%i, %j] : memref<16x16xi32>
    }
  }
  call @matmul(%a, %b, %c) : (memref<16x8xi32>, memref<8x16xi32>, memref<16x16xi32>) -> ()
  %sum = affine.for %k = 0 to 256 iter_args(%old = %zero) -> i32 {
    %v = affine.load %c[%k floordiv 16, %k mod 16] : memref<16x16xi32>
    %factor = arith.constant 31 : i32
    %scaled = arith.muli %old, %factor : i32
    %new = arith.addi %scaled, %v : i32
    affine.yield %new : i32
  }
  return %sum : i32
}"""
# The host loops over strips, and launches a kernel on each.
TILE_AND_MAP = """%matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (OP) -> OP
  %strip, %loop = transform.structured.tile_using_for %matmul tile_sizes [8] : (OP) -> (OP, OP)
  %tile, %blocks = transform.structured.tile_using_forall %strip tile_sizes [4, 4]
    (mapping = [#gpu.block<y>, #gpu.block<x>]) : (OP) -> (OP, OP)
  %launch = transform.gpu.map_forall_to_blocks %loop generate_gpu_launch : (OP) -> OP"""
TO_NVVM = [
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-gpu-to-nvvm=use-bare-ptr-memref-call-conv",
    "--gpu-to-llvm=use-bare-pointers-for-kernels",
]


def test_a_tiled_matmul_lowers_to_nvvm_with_bare_pointers():
    mapped = llvm_tools.transform(MATMUL, TILE_AND_MAP)
    outlined = llvm_tools.opt(mapped, "--gpu-launch-sink-index-computations", "--gpu-kernel-outlining")
    with pytest.raises(llvm_tools.Rejected, match=r"gpu\.func"):
        llvm_tools.opt(outlined, *TO_NVVM)
    rewritten = memlayout.normalize(outlined, fixtures.config_from("--target bare-ptr")).text
    lowered = llvm_tools.opt(rewritten, *TO_NVVM)
    assert "nvvm.kernel" in lowered and "gpu.func" not in lowered
    assert meanings.gpu_on_cpu(rewritten) == llvm_tools.run(MATMUL)

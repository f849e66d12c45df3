"""Print a generated module, in one of the shapes that stress different parts of the tool.

usage: python benchmarks/modules.py SHAPE N

  calls    N tiled kernels, in call chains of ten
  chain    N tiled kernels in one call chain, blocked at its far end
  sparse   like `calls`, but only one chain in twenty has layouts
  vectors  like `calls`, but the kernels move vectors, whose lanes must be proved adjacent
  wide     one function with N tiled loop nests
  weights  ten tiled kernels beside a plain constant of N megabytes of text
"""

import sys
from collections.abc import Iterator

_LOOP_NEST = """\
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %u = affine.load %a[%i, %j] : TYPE
      %v = affine.load %b[%j, %i] : TYPE
      %w = arith.mulf %u, %v : f32
      %z = arith.addf %w, %u : f32
      affine.store %z, %c[%i, %j] : TYPE
    }
  }
"""
_VECTOR_NEST = """\
  scf.for %i = %c0 to %c32 step %c8 {
    scf.for %j = %c0 to %c32 step %c8 {
      %u = vector.transfer_read %a[%i, %j], %zero {in_bounds = [true, true]} : TYPE, vector<8x8xf32>
      %v = vector.transfer_read %b[%i, %j], %zero {in_bounds = [true]} : TYPE, vector<8xf32>
      %w = vector.broadcast %v : vector<8xf32> to vector<8x8xf32>
      %z = arith.mulf %u, %w : vector<8x8xf32>
      vector.transfer_write %z, %c[%i, %j] {in_bounds = [true, true]} : vector<8x8xf32>, TYPE
    }
  }
"""
_VECTOR_START = """\
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : TYPE)
"""


def _function(number: int, type_: str, body: str) -> str:
    head = f"func.func @k{number}(%a: TYPE, %b: TYPE) -> TYPE {{\n  %c = memref.alloc() : TYPE\n"
    return f"{head}{body}}}\n".replace("TYPE", type_)


def _pieces(shape: str, size: int) -> Iterator[str]:
    yield "#tile = affine_map<(d0, d1) -> (d0 floordiv 8, d1 floordiv 8, d0 mod 8, d1 mod 8)>\n"
    if shape == "weights":
        count = size * 500_000
        yield f'memref.global constant @w : memref<{count}xi8> = dense<"0x{"5A" * count}">\n'
    functions = 1 if shape == "wide" else 10 if shape == "weights" else size
    for number in range(functions):
        chain, position = divmod(number, size if shape == "chain" else 10)
        is_tiled = shape != "sparse" or chain % 20 == 0
        type_ = f"memref<{32 + chain % 50}x64xf32{', #tile' if is_tiled else ''}>"
        if position:
            tail = f"  %r = call @k{number - 1}(%c, %a) : (TYPE, TYPE) -> TYPE\n  return %r : TYPE\n"
        else:
            blocker = '  "acme.scan"(%a) : (TYPE) -> ()\n' if shape == "chain" else ""
            tail = f"{blocker}  return %c : TYPE\n"
        nests = size if shape == "wide" else 4
        loops = _VECTOR_START + _VECTOR_NEST * nests if shape == "vectors" else _LOOP_NEST * nests
        yield _function(number, type_, loops + tail)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("calls", "chain", "sparse", "vectors", "wide", "weights"):
        sys.exit(__doc__)
    sys.stdout.writelines(_pieces(sys.argv[1], int(sys.argv[2])))

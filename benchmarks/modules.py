"""Print a generated module, in one of the shapes that stress different parts of the tool.

usage: python benchmarks/modules.py SHAPE N

  calls    N tiled kernels, in call chains of ten
  chain    N tiled kernels in one call chain, blocked at its far end
  sparse   like `calls`, but only one chain in twenty has layouts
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


def _function(number: int, type_: str, nests: int, tail: str) -> str:
    head = f"func.func @k{number}(%a: TYPE, %b: TYPE) -> TYPE {{\n  %c = memref.alloc() : TYPE\n"
    return f"{head}{_LOOP_NEST * nests}{tail}}}\n".replace("TYPE", type_)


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
        yield _function(number, type_, size if shape == "wide" else 4, tail)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("calls", "chain", "sparse", "wide", "weights"):
        sys.exit(__doc__)
    sys.stdout.writelines(_pieces(sys.argv[1], int(sys.argv[2])))

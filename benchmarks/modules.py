"""Print a generated module, in one of the shapes that stress different parts of the tool.

usage: python benchmarks/modules.py SHAPE N [FOLDER FILES]

  calls      N tiled kernels, in call chains of ten
  chain      N tiled kernels in one call chain, blocked at its far end
  connected  like `views`, and one function calls every chain
  filters    N convolution filters of 2.4 MB, whose initializers must be reordered
  layers     a network of N layers, of many widths, that share one private kernel
  model      a network whose weights are N megabytes of text, in resources
  sparse     like `calls`, but only one chain in twenty has layouts
  vectors    like `calls`, but the kernels move vectors, whose lanes must be proved adjacent
  wide       one function with N tiled loop nests
  weights    ten tiled kernels beside a plain constant of N megabytes of text
  views      N bufferized kernels, in call chains of ten that pass on a shrinking window

These repeat one awkward thing N times:

  casts        a memory-space cast of the last cast, and a query of its run-time size
  dims         a `memref.dim` whose axis is a loop variable, added to a running sum
  switch       a case of one `cf.switch`, which passes a buffer with a run-time size
  strides      a function on a buffer of eight axes, with overlapping strides of its own
  initializer  a thousand elements of one tiled constant
  linalg       a linalg op on a tiled and a plain buffer, beside an affine access in one loop
  line         an unknown op, all on one line under an ignore comment

With FOLDER, the functions of `calls` go into that many files in turn, so that every call crosses files.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random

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


def _kernels(shape: str, size: int) -> Iterator[str]:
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


def _views(size: int) -> Iterator[str]:
    def strided(shape: str) -> str:
        return f"memref<{shape}xf32, strided<[?, ?], offset: ?>>"

    for number in range(size):
        rows, block = 40 + number % 10, strided("8x8")
        own, smaller = strided(f"{rows}x64"), strided(f"{rows - 1}x64")
        yield f"""func.func private @k{number}(%window: {own}, %n: index) {{
  %scratch = memref.alloca() : memref<8x8xf32>
  %left = memref.subview %window[%n, 0] [8, 8] [1, 1] : {own} to {block}
  %right = memref.subview %window[8, %n] [8, 8] [1, 2] : {own} to {block}
  memref.copy %left, %scratch : {block} to memref<8x8xf32>
  linalg.mul ins(%right, %scratch : {block}, memref<8x8xf32>) outs(%right : {block})
"""
        if number % 10:
            yield f"  %below = memref.subview %window[1, 0] [{rows - 1}, 64] [1, 1] : {own} to {smaller}\n"
            yield f"  call @k{number - 1}(%below, %n) : ({smaller}, index) -> ()\n"
        yield "  return\n}\n"
        if number % 10 == 9 or number == size - 1:
            yield f"""func.func @start{number}(%whole: memref<{rows}x64xf32>, %n: index) {{
  %window = memref.cast %whole : memref<{rows}x64xf32> to {own}
  call @k{number}(%window, %n) : ({own}, index) -> ()
  return
}}
"""


def _connected(size: int) -> Iterator[str]:
    yield from (one.replace("func.func @start", "func.func private @start") for one in _views(size))
    yield "func.func @main(%n: index) {\n"
    for number in range(9, size, 10):
        yield f"""  %whole{number} = memref.alloc() : memref<49x64xf32>
  call @start{number}(%whole{number}, %n) : (memref<49x64xf32>, index) -> ()
  memref.dealloc %whole{number} : memref<49x64xf32>
"""
    yield "  return\n}\n"


_ONE_FUNCTION = """\
!near = memref<?xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!far = memref<?xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>, 1>
!turned = memref<?x?xi8, affine_map<(i, j) -> (j, i)>>
func.func @f(%n: index, %flag: i32) {
  %zero = arith.constant 0 : index
  %b0 = memref.alloc(%n) : !near
"""


def _casts(size: int) -> Iterator[str]:
    yield _ONE_FUNCTION
    for at in range(1, size + 1):
        source, target = ("!near", "!far") if at % 2 else ("!far", "!near")
        yield f"  %b{at} = memref.memory_space_cast %b{at - 1} : {source} to {target}\n"
        yield f"  %size{at} = memref.dim %b{at}, %zero : {target}\n"
    yield "  return\n}\n"


def _dims(size: int) -> Iterator[str]:
    yield _ONE_FUNCTION + "  %square = memref.alloc(%n, %n) : !turned\n  affine.for %axis = 0 to 2 {\n"
    for at in range(size):
        yield f"    %size{at} = memref.dim %square, %axis : !turned\n"
        yield f"    %sum{at} = arith.addi {f'%sum{at - 1}' if at else '%zero'}, %size{at} : index\n"
    yield "  }\n  return\n}\n"


def _switch(size: int) -> Iterator[str]:
    yield _ONE_FUNCTION
    yield "  %pair:2 = scf.execute_region -> (!near, !near) { scf.yield %b0, %b0 : !near, !near }\n"
    yield "  cf.switch %flag : i32, [\n    default: ^join(%b0 : !near)"
    yield from (f",\n    {at}: ^join(%pair#1 : !near)" for at in range(size))
    yield "\n  ]\n^join(%chosen: !near):\n  %size = memref.dim %chosen, %zero : !near\n  return\n}\n"


def _strides(size: int) -> Iterator[str]:
    for number in range(size):
        strides = [1009 + number + 37 * axis * axis for axis in range(8)]
        type_ = f"memref<{'5x' * 8}f32, strided<{strides}>>"
        yield f"func.func @k{number}(%a: {type_}, %i: index) -> f32 {{\n"
        yield f"  %x = memref.load %a[{', '.join(['%i'] * 8)}] : {type_}\n  return %x : f32\n}}\n"


def _initializer(size: int) -> Iterator[str]:
    layout = "affine_map<(i, j) -> (i floordiv 4, j floordiv 8, i mod 4, j mod 8)>"
    row = str([at % 97 for at in range(1000)])
    yield f"memref.global @w : memref<{size}x1000xi8, {layout}> = dense<[{', '.join([row] * size)}]>\n"


def _linalg(size: int) -> Iterator[str]:
    tiled, plain = "memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>", "memref<16xf32>"
    yield f"!tiled = {tiled}\nfunc.func @f(%a: !tiled, %b: {plain}, %c: {plain}) {{\n"
    yield "  affine.for %i = 0 to 16 {\n"
    for at in range(size):
        yield f"    linalg.add ins(%a, %b : !tiled, {plain}) outs(%a : !tiled)\n"
        yield f"    %x{at} = affine.load %c[%i] : {plain}\n"
    yield "  }\n  return\n}\n"


def _line(size: int) -> Iterator[str]:
    yield _ONE_FUNCTION + "  // memlayout: ignore[ML301]\n "
    yield ' "acme.scan"(%b0) : (!near) -> ()' * size
    yield "\n  return\n}\n"


def _random_hex(seed: int, elements: int) -> str:
    return Random(seed).randbytes(4 * elements).hex().upper()


def _filters(size: int) -> Iterator[str]:
    yield "#blocked = affine_map<(o, i, h, w) -> (o floordiv 8, i floordiv 8, h, w, i mod 8, o mod 8)>\n"
    for number in range(size):
        digits = _random_hex(number, 256 * 256 * 3 * 3)
        yield f'memref.global constant @w{number} : memref<256x256x3x3xf32, #blocked> = dense<"0x{digits}">\n'


_VIEW = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
_DENSE_KERNEL = f"""\
func.func private @dense(%x: {_VIEW}, %w: {_VIEW}, %y: {_VIEW}) {{
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%y : {_VIEW})
  linalg.matmul ins(%x, %w : {_VIEW}, {_VIEW}) outs(%y : {_VIEW})
  return
}}
"""


def _network(widths: Sequence[int]) -> Iterator[str]:
    """Fully connected layers, as torch-mlir and bufferization leave them."""
    layers = list(enumerate(pairwise(widths)))
    for at, (ins, outs) in layers:
        yield f'memref.global "private" constant @w{at} : memref<{ins}x{outs}xf32>'
        yield f" = dense_resource<torch_tensor_{at}> {{alignment = 64 : i64}}\n"
    last = f"memref<2x{widths[-1]}xf32>"
    yield f"{_DENSE_KERNEL}func.func @forward(%a0: memref<2x{widths[0]}xf32>, %result: {last}) {{\n"
    for at, (ins, outs) in layers:
        x, w, y = (f"memref<{shape}xf32>" for shape in (f"2x{ins}", f"{ins}x{outs}", f"2x{outs}"))
        yield f"""  %w{at} = memref.get_global @w{at} : {w}
  %a{at + 1} = memref.alloc() {{alignment = 64 : i64}} : {y}
  %x{at} = memref.cast %a{at} : {x} to {_VIEW}
  %v{at} = memref.cast %w{at} : {w} to {_VIEW}
  %y{at} = memref.cast %a{at + 1} : {y} to {_VIEW}
  call @dense(%x{at}, %v{at}, %y{at}) : ({_VIEW}, {_VIEW}, {_VIEW}) -> ()
"""
        if at:
            yield f"  memref.dealloc %a{at} : {x}\n"
    yield f"  memref.copy %a{len(layers)}, %result : {last} to {last}\n"
    yield f"  memref.dealloc %a{len(layers)} : {last}\n  return\n}}\n"
    yield "{-#\n  dialect_resources: {\n    builtin: {"
    for at, (ins, outs) in layers:
        yield f'{"," if at else ""}\n      torch_tensor_{at}: "0x04000000{_random_hex(at, ins * outs)}"'
    yield "\n    }\n  }\n#-}\n"


def _layers(size: int) -> Iterator[str]:
    """Nearly every layer has its own pair of widths."""
    return _network(Random(0).choices(range(2, 66), k=size + 1))


def _model(size: int) -> Iterator[str]:
    """A layer of 512x256 takes a megabyte."""
    return _network([(512, 256, 488, 256)[at % 4] for at in range(round(size / 1.024) + 1)])


SHAPES = {
    **{name: partial(_kernels, name) for name in ("calls", "chain", "sparse", "vectors", "wide", "weights")},
    **{make.__name__[1:]: make for make in (_views, _connected, _filters, _layers, _model)},
    **{make.__name__[1:]: make for make in (_casts, _dims, _switch, _strides, _initializer, _linalg, _line)},
}


def _spread(size: int, folder: Path, files: int) -> None:
    alias, *functions = _kernels("calls", size)
    for number in range(files):
        own = "".join(functions[number::files])
        called = re.findall(r"call (@\w+).* : (.*)", own)
        declared = "".join(f"func.func private {name}{type_}\n" for name, type_ in called)
        (folder / f"part{number}.mlir").write_text(alias + declared + own)


if __name__ == "__main__":
    match sys.argv[1:]:
        case [shape, size] if shape in SHAPES:
            sys.stdout.writelines(SHAPES[shape](int(size)))
        case ["calls", size, folder, files]:
            _spread(int(size), Path(folder), int(files))
        case _:
            sys.exit(__doc__)

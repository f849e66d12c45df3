"""Programs that time a kernel under `mlir-runner -O3`: each as memlayout's input, and as its yardstick."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import memlayout

LLVM = Path(os.environ.get("LLVM_HOME", "/usr/lib/llvm-22"))
_LOWERING = [
    *["--convert-linalg-to-loops", "--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf"],
    *["--convert-to-llvm", "--reconcile-unrealized-casts"],
]
BY_COLUMNS = "@main:%b=(i, j) -> (j, i)"


class Race(NamedTuple):
    against: str
    goal: float
    source: str
    yardstick: str
    config: memlayout.Config = memlayout.Config(remove_views=True)


def _program(
    size: int, buffers: list[tuple[str, str]], kernel: str, repeats: int, element: str = "f32"
) -> str:
    """A buffer is a type and its subscript for (%i, %j). It prints seconds and returns a checksum."""
    zero, to_element, to_i64 = ("0.0", "sitofp", "fptosi") if element == "f32" else ("0", "bitcast", "extsi")
    names = ", ".join(f"%m{at}" for at in range(len(buffers)))
    types = ", ".join(type_ for type_, _ in buffers)
    parameters = ", ".join(f"%m{at}: {type_}" for at, (type_, _) in enumerate(buffers))
    elements = [f"%m{at}[{subscript}] : {type_}" for at, (type_, subscript) in enumerate(buffers)]
    allocations = "\n".join(
        f"%m{at} = memref.alloc() {{alignment = 64}} : {type_}" for at, (type_, _) in enumerate(buffers)
    )
    stores = "\n".join(f"affine.store %value, {place}" for place in elements[:-1])
    return f"""func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
func.func @kernel({parameters}) attributes {{no_inline}} {{
{kernel}
return
}}
func.func @main() -> i64 {{
{allocations}
%checksum = memref.alloca() : memref<i64>
%factor = arith.constant 33 : i64
%zero = arith.constant {zero} : {element}
affine.store %factor, %checksum[] : memref<i64>
affine.for %i = 0 to {size} {{ affine.for %j = 0 to {size} {{
  %small = affine.apply affine_map<(i, j) -> ((3 * i + j) mod 5)>(%i, %j)
  %integer = arith.index_cast %small : index to i32
  %value = arith.{to_element} %integer : i32 to {element}
  {stores}
  affine.store %zero, {elements[-1]}
}} }}
%before = call @rtclock() : () -> f64
affine.for %round = 0 to {repeats} {{ func.call @kernel({names}) : ({types}) -> () }}
%after = call @rtclock() : () -> f64
%seconds = arith.subf %after, %before : f64
call @printF64(%seconds) : (f64) -> ()
call @printNewline() : () -> ()
affine.for %i = 0 to {size} {{ affine.for %j = 0 to {size} {{
  %element = affine.load {elements[-1]}
  %whole = arith.{to_i64} %element : {element} to i64
  %old = affine.load %checksum[] : memref<i64>
  %shifted = arith.muli %old, %factor : i64
  %new = arith.addi %shifted, %whole : i64
  affine.store %new, %checksum[] : memref<i64>
}} }}
%result = affine.load %checksum[] : memref<i64>
return %result : i64
}}
"""


def _matmul_on_subviews(size: int, tile: int, repeats: int) -> Race:
    plain = f"memref<{size}x{size}xf32>"
    window = f"memref<{tile}x{tile}xf32, strided<[{size}, 1], offset: ?>>"
    lines = [f"affine.for %{name} = 0 to {size} step {tile} {{" for name in "ijk"]
    lines += (
        f"%w{at} = memref.subview %m{at}[{start}] [{tile}, {tile}] [1, 1] : {plain} to {window}"
        for at, start in enumerate(("%i, %k", "%k, %j", "%i, %j"))
    )
    lines += [f"linalg.matmul ins(%w0, %w1 : {window}, {window}) outs(%w2 : {window})", "} } }"]
    program = _program(size, [(plain, "%i, %j")] * 3, "\n".join(lines), repeats)
    return Race("its input", 1.2, program, program)


def matmul_by_columns(size: int) -> Race:
    """A plain integer matmul, and the request that stores its second operand by columns."""
    plain = f"memref<{size}x{size}xi32>"
    kernel = f"linalg.matmul ins(%m0, %m1 : {plain}, {plain}) outs(%m2 : {plain})"
    program = _program(size, [(plain, "%i, %j")] * 3, kernel, 1, "i32").replace("%m1", "%b")
    program = program.replace("func.func @kernel", "func.func private @kernel")  # so that it may follow
    return Race("its input", 1, program, program, memlayout.Config(layouts=[BY_COLUMNS]))


def _matmul_on_blocks(blocks: str) -> str:
    results = "a, c, i, k", "c, b, k, j", "a, b, i, j"
    maps = ", ".join(f"affine_map<(a, b, c, i, k, j) -> ({axes})>" for axes in results)
    kinds = '"parallel", "parallel", "reduction", "parallel", "reduction", "parallel"'
    return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
  ins(%m0, %m1 : {blocks}, {blocks}) outs(%m2 : {blocks}) {{
^bb0(%x: f32, %y: f32, %sum: f32):
  %product = arith.mulf %x, %y : f32
  %more = arith.addf %sum, %product : f32
  linalg.yield %more : f32
}}"""


def races(size: int = 256, tile: int = 16, effort: int = 8) -> dict[str, Race]:
    count = size // tile
    plain, blocks = f"memref<{size}x{size}xf32>", f"memref<{count}x{count}x{tile}x{tile}xf32>"
    place = f"%i floordiv {tile}, %j floordiv {tile}, %i mod {tile}, %j mod {tile}"
    tiled = f"memref<{size}x{size}xf32, affine_map<(i, j) -> ({place.replace('%', '')})>>"
    split = f"memref<{count}x{tile}x{count}x{tile}xf32>"
    expand = f"[[0, 1], [2, 3]] output_shape [{count}, {tile}, {count}, {tile}] : {plain} into {split}"
    swap = "linalg.transpose ins({}) outs({}) permutation = [0, 2, 1, 3]"

    def race(types: list[str], kernel: str, by_hand: str, repeats: int) -> Race:
        direct = [(blocks, place) if type_ is tiled else (plain, "%i, %j") for type_ in types]
        source = _program(size, [(type_, "%i, %j") for type_ in types], kernel, repeats)
        return Race("one written on the tiles", 1.3, source, _program(size, direct, by_hand, repeats))

    matmul = f"linalg.matmul ins(%m0, %m1 : {tiled}, {tiled}) outs(%m2 : {tiled})"
    pack = f"%e = memref.expand_shape %m0 {expand}\n" + swap.format(f"%e : {split}", f"%m1 : {blocks}")
    unpack = f"%e = memref.expand_shape %m1 {expand}\n" + swap.format(f"%m0 : {blocks}", f"%e : {split}")
    return {
        **{
            f"Matmul on {edge}x{edge} subviews": _matmul_on_subviews(size, edge, effort)
            for edge in (tile // 2, tile, tile * 2, tile * 4)
        },
        "Matmul on tiled layouts": race([tiled] * 3, matmul, _matmul_on_blocks(blocks), effort),
        "Pack": race([plain, tiled], f"memref.copy %m0, %m1 : {plain} to {tiled}", pack, 200 * effort),
        "Unpack": race([tiled, plain], f"memref.copy %m0, %m1 : {tiled} to {plain}", unpack, 200 * effort),
    }


def _output(command: list[Path | str], text: str) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def best_seconds(race: Race, runs: int) -> list[float]:
    """Of memlayout's output and of the yardstick, which take turns and must compute the same."""
    rewrite = memlayout.normalize(race.source, race.config)
    if rewrite.analysis.layouts_stay:
        raise RuntimeError("a layout stays")
    sides = [_output([LLVM / "bin/mlir-opt", *_LOWERING], text) for text in (rewrite.text, race.yardstick)]
    library = min(LLVM.glob("lib/libmlir_c_runner_utils.so*"))
    runner = [LLVM / "bin/mlir-runner", "-O3", "--entry-point-result=i64", f"--shared-libs={library}"]
    results = [sorted(_output(runner, side).split(), key=lambda word: "." in word) for side in sides * runs]
    if len({checksum for checksum, _ in results}) > 1:
        raise RuntimeError("the two programs differ in their results")
    return [min(float(seconds) for _, seconds in results[side::2]) for side in (0, 1)]

"""Tensor programs, which mlir-opt itself then tiles, vectorizes and bufferizes."""

import random

import llvm_tools

from .windows import PRELUDE


def _type(shape):
    return f"tensor<{shape[0]}x{shape[1]}xi64>"


def _filled(name, shape, rng):
    return f"""{name}_empty = tensor.empty() : {_type(shape)}
    {name} = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}}
        outs({name}_empty : {_type(shape)}) {{
    ^bb0(%out: i64):
      %i = linalg.index 0 : index
      %j = linalg.index 1 : index
      %n = affine.apply affine_map<(i, j) -> (i * {rng.randint(2, 19)} + j * 3 + 1)>(%i, %j)
      %v = arith.index_cast %n : index to i64
      linalg.yield %v : i64
    }} -> {_type(shape)}"""


def _step(rng, source, shape, name, functions):
    """The ops that make `name` of `source`, and its shape."""
    (rows, columns), old, kind = (
        shape,
        _type(shape),
        rng.choice(["slice", "insert", "pad", "matmul", "add", "transpose", "reshape", "call", "call"]),
    )
    part = rng.randint(1, rows), rng.randint(1, columns)
    where = f"[{rng.randint(0, rows - part[0])}, {rng.randint(0, columns - part[1])}] {list(part)} [1, 1]"
    if kind == "slice":
        return f"{name} = tensor.extract_slice {source}{where} : {old} to {_type(part)}", part
    if kind == "insert":
        return (
            f"{_filled(f'{name}_a', part, rng)}\n{name} = tensor.insert_slice {name}_a into "
            f"{source}{where} : {_type(part)} into {old}",
            shape,
        )
    if kind == "pad":
        new = rows + 3, columns + 1
        body = "^bb0(%i: index, %j: index):\n%v = arith.constant 3 : i64\ntensor.yield %v : i64"
        return (
            f"{name} = tensor.pad {source} low[1, 0] high[2, 1] {{\n{body}\n}} : {old} to {_type(new)}",
            new,
        )
    if kind == "reshape":
        flat, new = f"tensor<{rows * columns}xi64>", (columns, rows)
        collapse = f"{name}_a = tensor.collapse_shape {source} [[0, 1]] : {old} into {flat}"
        return (
            f"{collapse}\n{name} = tensor.expand_shape {name}_a [[0, 1]] output_shape {list(new)} "
            f": {flat} into {_type(new)}",
            new,
        )
    if kind == "call" and len(functions) < 3:
        functions.append("")
        number = len(functions) - 1
        body, result, new = _chain(rng, "%x", shape, functions)
        functions[number] = (
            f"func.func private @f{number}(%x: {old}) -> {_type(new)} "
            f"{{\n{body}\nreturn {result} : {_type(new)}\n}}"
        )
        return f"{name} = func.call @f{number}({source}) : ({old}) -> {_type(new)}", new
    if kind == "transpose":
        new = columns, rows
        return (
            f"{_filled(f'{name}_a', new, rng)}\n{name} = linalg.transpose ins({source} : {old}) "
            f"outs({name}_a : {_type(new)}) permutation = [1, 0]",
            new,
        )
    op, other, new = (
        ("matmul", (columns, part[0]), (rows, part[0])) if kind == "matmul" else ("add", shape, shape)
    )
    operands = f"ins({source}, {name}_a : {old}, {_type(other)}) outs({name}_b : {_type(new)})"
    return (
        f"{_filled(f'{name}_a', other, rng)}\n{_filled(f'{name}_b', new, rng)}\n{name} = "
        f"linalg.{op} {operands} -> {_type(new)}",
        new,
    )


def _chain(rng, source, shape, functions):
    lines = []
    for number in range(rng.randint(2, 4)):
        text, shape = _step(rng, source, shape, source := f"%t{number}", functions)
        lines.append(text)
    return "\n".join(lines), source, shape


def generate(seed):
    rng, functions = random.Random(seed), []
    shape = rng.randint(3, 8), rng.randint(3, 8)
    start = _filled("%x", shape, rng)
    body, result, shape = _chain(rng, "%x", shape, functions)
    main = f"""func.func @main() -> i64 {{
      {start}
      {body}
      affine.for %i = 0 to {shape[0]} {{
        affine.for %j = 0 to {shape[1]} {{
          %v = tensor.extract {result}[%i, %j] : {_type(shape)}
          %h = func.call @mix(%v) : (i64) -> i64
        }}
      }}
      %zero = arith.constant 0 : i64
      %hash = call @mix(%zero) : (i64) -> i64
      return %hash : i64
    }}"""
    text = "\n".join([PRELUDE, *functions, main])
    sizes, loops = [rng.randint(1, 4), rng.randint(1, 4)], rng.choice(["for", "forall"])
    results = 3 if loops == "for" else 2
    script = f"""%ops = transform.structured.match ops{{["linalg.matmul", "linalg.add", "linalg.transpose"]}}
        in %root : (OP) -> OP
      %tiled:{results} = transform.structured.tile_using_{loops} %ops tile_sizes {sizes}
        : (OP) -> ({", ".join(["OP"] * results)})
    """
    if rng.random() < 0.4:
        script += """%functions = transform.structured.match ops{["func.func"]} in %root : (OP) -> OP
          %vectorized = transform.structured.vectorize_children_and_apply_patterns %functions : (OP) -> OP"""
    passes = ["--one-shot-bufferize=bufferize-function-boundaries", *["--canonicalize"] * rng.randint(0, 1)]
    passes += ["--buffer-deallocation-pipeline", "--convert-bufferization-to-memref"] * rng.randint(0, 1)
    return llvm_tools.opt(llvm_tools.transform(text, script), *passes)

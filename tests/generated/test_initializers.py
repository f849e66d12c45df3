"""Globals in every form of initializer, under random layouts, still hold the values that they were given.

For a long run: MEMLAYOUT_EXAMPLES=500 MEMLAYOUT_SEED=1 pytest -s tests/generated/test_initializers.py
"""

import itertools
import math
import random
import re
from typing import NamedTuple
from unittest import mock

import hypothesis
import llvm_tools
from programs.sampling import for_seeds

import memlayout
from memlayout.syntax import reordering, resources
from memlayout.syntax.scanner import scan
from memlayout.syntax.types import Type

BITS = {"i1": 1, "i4": 4, "i8": 8, "i16": 16, "i24": 24, "i32": 32, "index": 64, "bf16": 16, "f64": 64}
BITS |= {"complex<i32>": 64}
RESOURCE = re.compile(r"memref<((?:\d+x)*)(\S+)> = dense_resource<(.*?)>")


class Values(NamedTuple):
    element: str
    shape: list[int]
    numbers: list[int]


def layout(rng, shape):
    """Axes that are tiled, reversed, shifted or spread, in any order, or else folded into one."""
    names, results = [f"d{axis}" for axis in range(len(shape))], []
    for name, size in zip(names, shape, strict=True):
        tile = rng.choice([2, 3, 4])
        tiled = [f"{name} floordiv {tile}", f"{name} mod {tile}"]
        results += rng.choice([[name], tiled, tiled, [f"{size - 1} - {name}"], [f"{name} * 2 + 1"]])
    if rng.random() < 0.7:
        rng.shuffle(results)
    if rng.random() < 0.2 or not shape:
        terms = (f"{name} * {math.prod(shape[axis + 1 :])}" for axis, name in enumerate(names))
        results = [" + ".join([*terms, rng.choice("001")])]
    return f"affine_map<({', '.join(names)}) -> ({', '.join(results)})>"


def spelled(element, number):
    if element == "complex<i32>":
        return f"({number % 2**32}, {number >> 32})"
    if element == "index":
        return str(number - (number >> 63 << 64))
    return hex(number) if "f" in element else str(bool(number)).lower() if element == "i1" else str(number)


def digits(rng, element, numbers):
    text = b"".join(number.to_bytes(-(-BITS[element] // 8), "little") for number in numbers).hex()
    return rng.choice([text, text.upper()])


def literal(rng, values):
    element, shape, numbers = values
    is_splat = len(set(numbers)) == 1
    if rng.random() < 0.5 and element != "i1":
        return f'dense<"0x{digits(rng, element, numbers[:1] if is_splat else numbers)}">'
    if rng.random() < 0.5 and element == "i1" and len(numbers) > 8:
        packed = sum(bit << at for at, bit in enumerate(numbers))
        return f'dense<"0x{packed.to_bytes(-(-len(numbers) // 8), "little").hex()}">'
    items = [spelled(element, number) for number in numbers]
    for size in () if is_splat else reversed(shape):
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return f"dense<{items[0]}>"


def checksum(name, type_, values):
    """A function that folds every element into its argument."""
    element, shape, _ = values
    integer = f"i{BITS[element]}"
    if element == "complex<i32>":
        bits = """%s = builtin.unrealized_conversion_cast %e : complex<i32> to !llvm.struct<(i32, i32)>
          %re = llvm.extractvalue %s[0] : !llvm.struct<(i32, i32)>
          %im = llvm.extractvalue %s[1] : !llvm.struct<(i32, i32)>
          %b = arith.subi %re, %im : i32
          %w = arith.extui %b : i32 to i64"""
    elif BITS[element] == 64:
        bits = f"%w = arith.{'index_cast' if element == 'index' else 'bitcast'} %e : {element} to i64"
    else:
        bits = f"%b = arith.bitcast %e : {element} to {integer}\n%w = arith.extui %b : {integer} to i64"
    loops = "".join(f"affine.for %i{axis} = 0 to {size} {{\n" for axis, size in enumerate(shape))
    return f"""func.func @read_{name}(%sum: memref<i64>) {{
      %g = memref.get_global @{name} : {type_}
      %factor = arith.constant 33 : i64
      {loops} %e = affine.load %g[{", ".join(f"%i{axis}" for axis in range(len(shape)))}] : {type_}
      {bits}
      %old = affine.load %sum[] : memref<i64>
      %shifted = arith.muli %old, %factor : i64
      %new = arith.addi %shifted, %w : i64
      affine.store %new, %sum[] : memref<i64>
      {"}" * len(shape)}
      return
    }}"""


def program(rng, count=12):
    """Its text, and what it returns."""
    aliases, ops, entries, shared, expected = [], [], [], [], 0
    for number in range(count):
        if shared and rng.random() < 0.25:
            values, value = rng.choice(shared)
        else:
            element, shape = rng.choice(list(BITS)), [rng.randint(1, 6) for _ in range(rng.randint(0, 4))]
            pool = [rng.getrandbits(BITS[element]) for _ in range(rng.choice([1, 50, 50, 50]))]
            values = Values(element, shape, rng.choices(rng.choice([pool] * 9 + [[0]]), k=math.prod(shape)))
            value = literal(rng, values)
            if rng.random() < 0.5:
                key = rng.choice([f"w{number}", f'"w {number}"', f"torch.float32_{number}"])
                entries.append(f'{key}: "0x40000000{digits(rng, element, values.numbers)}"')
                shared.append((values, value := f"dense_resource<{key}>"))
        sizes = "".join(f"{size}x" for size in values.shape) + values.element
        mapping, is_plain = layout(rng, values.shape), rng.random() < 0.3
        type_ = f"memref<{sizes}>" if is_plain else f"memref<{sizes}, {mapping}>"
        request = f" {{memlayout.layout = {mapping}}}" if is_plain and rng.random() < 0.5 else ""
        if rng.random() < 0.3:
            typed = f"{value} : tensor<{sizes}>"
            if rng.random() < 0.4:
                aliases.append(f"#value{number} = {typed}")
                typed = f"#value{number}"
            properties = f'sym_name = "g{number}", type = {type_}, initial_value = {typed}'
            ops.append(f'"memref.global"() <{{{properties}}}>{request} : () -> ()')
        else:
            ops.append(f"memref.global constant @g{number} : {type_} = {value}{request}")
        ops.append(checksum(f"g{number}", type_, values))
        for bits in values.numbers:
            word = (bits - (bits >> 32)) % 2**32 if "complex" in values.element else bits
            expected = (expected * 33 + word) % 2**64
    main = [
        "func.func @main() -> i64 {\n%sum = memref.alloca() : memref<i64>\n%zero = arith.constant 0 : i64",
        "memref.store %zero, %sum[] : memref<i64>",
        *(f"call @read_g{number}(%sum) : (memref<i64>) -> ()" for number in range(count)),
        "%result = memref.load %sum[] : memref<i64>\nreturn %result : i64\n}",
    ]
    section = f"{{-# dialect_resources: {{ builtin: {{ {', '.join(entries)} }} }} #-}}"
    return "\n".join(itertools.chain(aliases, ops, main, [section])), expected


def runnable(text):
    """LLVM lowers no resource of rank 0 or of some element types, so those are spelled as `dense`."""
    printed = llvm_tools._call("mlir-opt", [], text)  # a local scope would leave the resources out
    module = scan(printed, skim=True)

    def as_dense(found):
        sizes, element, key = found.groups()
        if sizes and element not in ("i1", "i4", "i24", "complex<i32>"):
            return found[0]
        shape = [int(size) for size in sizes.split("x")[:-1]]
        value = resources.as_dense(module, key.strip('"'), Type(element, element), math.prod(shape), shape)
        return f"memref<{sizes}{element}> = {value}"

    return RESOURCE.sub(as_dense, printed)


def check_program(seed):
    rng = random.Random(seed)
    text, expected = program(rng)
    hypothesis.note(text)
    with mock.patch.object(reordering, "_BLOCK", rng.choice([1, 5, 32, 1000])):
        rewrite = memlayout.normalize(text, memlayout.Config(flatten=rng.random() < 0.3))
    assert not rewrite.analysis.layouts_stay, rewrite.analysis.diagnostics
    assert all(resources.mentions(scan(rewrite.text, skim=True)).values())  # no resource is left unused
    lowered = llvm_tools._call("mlir-opt", llvm_tools.TO_LLVM, runnable(rewrite.text))
    assert llvm_tools._run_lowered(lowered) % 2**64 == expected


def test_initializers_keep_their_values():
    llvm_tools.require()
    print(f"{for_seeds(check_program, examples=12)} distinct programs ran")

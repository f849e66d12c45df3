"""Loop nests, linalg ops and vectors on a few buffers, for the passes that run after the rewrite.

Their loops hash nothing, since a call stops those passes. Affine and other accesses meet on each buffer,
under several names. All operands in one program have the same sizes, so that any two can meet.
"""

import random
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from math import prod

from . import windows
from .layouts import spell_map
from .memrefs import both, choose, spell
from .windows import PRELUDE, Window, cast_to, subview

NUMBERS = 20  # a global holds those below this, so that no pass knows them
ROUNDS = 2


@dataclass(frozen=True)
class Tiled(Window):
    """MLIR takes no view of such a buffer."""

    results: tuple = ()

    @property
    def type(self):
        layout = spell_map(len(self.sizes), self.results)
        return both(spell(self.shape, self.element, layout), spell(self.shape, self.element))


class Code(windows.Code):
    """`windows` holds whole buffers, and no two of them share memory."""

    def __init__(self, rng, style, functions, sizes, depth=0):
        super().__init__(rng, style, functions, depth)
        self.sizes, self.rounds = sizes, []
        self.line(f"%numbers = memref.get_global @numbers : memref<{NUMBERS}xi64>")
        self._symbols = {}

    def _load(self, number):
        at, loaded, name = self.name(), self.name(), self.name()
        return name, [
            f"  {at} = arith.constant {number} : index",
            f"  {loaded} = memref.load %numbers[{at}] : memref<{NUMBERS}xi64>",
            f"  {name} = arith.index_cast {loaded} : i64 to index",
        ]

    def index(self, number):
        """A constant, an affine symbol from the top of the function, or a value that is loaded in place."""
        kind = self.rng.random()
        if kind < 0.3 or not 0 <= number < NUMBERS:
            return self.value(f"arith.constant {number} : index")
        if kind < 0.5:
            name, lines = self._load(number)
            self.lines += lines
            return name
        if number not in self._symbols:
            self._symbols[number], self.lines[1:1] = self._load(number)
        return self._symbols[number]

    def mixed(self, numbers):
        return super().mixed(numbers) if self.rng.random() < 0.3 else (str(list(numbers)), tuple(numbers))

    @contextmanager
    def loops(self, sizes, is_affine):
        indices = [self.name() for _ in sizes]
        with ExitStack() as stack:
            for index, size in zip(indices, sizes, strict=True):
                if is_affine:
                    head = f"affine.for {index} = 0 to {size}"
                else:
                    bounds = (self.value(f"arith.constant {number} : index") for number in (0, size, 1))
                    head = "scf.for {} = {} to {} step {}".format(index, *bounds)
                stack.enter_context(self.region(f"{head} {{"))
            yield indices


# Buffers, and views of them with the program's sizes


def _tiled(code, like):
    outer, inner = [f"d{axis}" for axis in range(len(like.sizes))], []
    for axis in range(len(outer)):
        if code.rng.random() < 0.7 or len(outer) == 1:
            tile = code.rng.choice([2, 2, 4, 3])
            outer[axis] += f" floordiv {tile}"
            inner.append(f"d{axis} mod {tile}")
    if not inner or code.rng.random() < 0.3:
        outer.reverse()
    return Tiled(**vars(like), results=(*outer, *inner))


def _buffer(code):
    rng, sizes = code.rng, code.sizes
    larger = [size + rng.choice([0, ROUNDS, size]) for size in sizes]
    other_rank = (
        [prod(sizes) + rng.choice([0, 4])]
        if len(sizes) > 1
        else rng.choice([[2, sizes[0] // 2], [3, *larger], [*larger, 2]])
    )
    shape = tuple(rng.choice([sizes, sizes, sizes, larger, larger, other_rank]))
    buffer = windows.plain(shape, shape, code.element)
    if shape == sizes and rng.random() < 0.7 and not code.style.request_share:
        buffer = _tiled(code, buffer)
    op = rng.choice(["alloc", "alloca"])
    buffer = code.made(buffer, f"memref.{op}(){windows.request(code, buffer)} : {buffer.type}")
    with code.loops(shape, is_affine=True) as indices:
        terms = " + ".join(f"d{axis} * {rng.randint(1, 99)}" for axis in range(len(shape)))
        number = code.value(f"affine.apply {spell_map(len(shape), [terms + ' + 1'])}({', '.join(indices)})")
        value = code.converted(number, "index", code.element)
        code.line(f"affine.store {value}, {buffer.name}[{', '.join(indices)}] : {buffer.type}")
    return buffer


def _sliding(code, source):
    """Its offset is the variable of a loop around it."""
    zeros = ", 0" * (len(code.sizes) - 1)
    view = replace(source, sizes=code.sizes, shape=code.sizes, offset=None, is_plain=False)
    lists = f"[{code.rng.choice(code.rounds)}{zeros}] {list(code.sizes)} {[1] * len(code.sizes)}"
    return code.made(view, f"memref.subview {source.name}{lists} : {source.type} to {view.type}")


def _reshaped(code, source):
    sizes = code.sizes
    if len(source.sizes) == 1:
        strides = windows.packed(sizes)
        offset = code.rng.randint(0, source.memory - prod(sizes))
        view = replace(source, sizes=sizes, shape=sizes, strides=strides, true_strides=strides)
        view = replace(view, offset=offset, is_plain=False)
        lists = f"offset: [{offset}], sizes: {list(sizes)}, strides: {list(strides)}"
        return code.made(
            view, f"memref.reinterpret_cast {source.name} to {lists} : {source.type} to {view.type}"
        )
    if prod(source.sizes) == sizes[0]:
        whole = cast_to(code, source, replace(source, offset=None))
        view = replace(whole, sizes=sizes, shape=sizes, strides=(1,), true_strides=(1,))
        return code.made(view, f"memref.collapse_shape {whole.name} [[0, 1]] : {whole.type} into {view.type}")
    dropped = 0 if source.sizes[1] >= sizes[0] else 1
    return subview(code, source, [1, *sizes] if dropped == 0 else [*sizes, 1], [dropped])


def _view(code, buffer):
    rng, sizes = code.rng, code.sizes
    if isinstance(buffer, Tiled) or (buffer.sizes == sizes and rng.random() < 0.5):
        return buffer
    if len(buffer.sizes) != len(sizes):
        view = _reshaped(code, buffer)
    elif code.rounds and buffer.sizes[0] >= sizes[0] + ROUNDS - 1 and rng.random() < 0.4:
        view = _sliding(code, buffer)
    else:
        view = subview(code, buffer, list(sizes), [])
    if sizes == sizes[::-1] and rng.random() < 0.2:
        view = windows.transpose(code, view, list(range(len(sizes)))[::-1])
    view = windows.loosen(code, view) if rng.random() < 0.1 else view
    return cast_to(code, view, replace(view, shape=sizes))


def _operands(code, count, may_overlap):
    buffers = code.rng.choices(code.windows, k=count) if may_overlap else code.rng.sample(code.windows, count)
    return [_view(code, buffer) for buffer in buffers]


# Statements


def _move(code, operands, subscript, may_be_affine):
    """The last operand's element becomes a mix of all."""

    def access(op, operand):
        dialect = "affine" if may_be_affine and code.rng.random() < 0.85 else "memref"
        return f"{dialect}.{op} {operand.name}[{', '.join(subscript(dialect))}] : {operand.type}"

    value = code.constant(code.rng.randint(1, 9))
    for operand in operands if code.rng.random() < 0.5 else operands[:-1]:
        scaled = code.value(f"arith.muli {value}, {code.constant(3)} : {code.element}")
        value = code.value(f"arith.addi {scaled}, {code.value(access('load', operand))} : {code.element}")
    code.line(access(f"store {value},", operands[-1]))


def nest(code):
    operands, is_affine = _operands(code, code.rng.randint(1, 3), True), code.rng.random() < 0.85
    with code.loops(code.sizes, is_affine) as indices:
        _move(code, operands, lambda _: indices, is_affine)


def point(code):
    def subscript(dialect):
        at = [code.rng.choice([0, size - 1, 1]) for size in code.sizes]
        return map(str if dialect == "affine" else code.index, at)

    _move(code, _operands(code, code.rng.randint(1, 2), True), subscript, True)


def linalg(code):
    rng = code.rng
    ops = {"fill": 0, "copy": 1, "add": 2, "memref.copy": 1}
    if len(code.sizes) == 2 and code.sizes[0] == code.sizes[1]:
        ops |= {"matmul": 2, "transpose": 1}
    name, count = rng.choice([item for item in ops.items() if item[1] < len(code.windows)])
    *inputs, output = _operands(code, count + 1, False)
    if name == "memref.copy":
        code.line(f"memref.copy {inputs[0].name}, {output.name} : {inputs[0].type} to {output.type}")
        return
    if name == "add" and rng.random() < 0.5:
        inputs[0] = output
    given = f"{', '.join(one.name for one in inputs)} : {', '.join(one.type for one in inputs)}"
    if name == "fill":
        given = f"{code.constant(rng.randint(1, 9))} : {code.element}"
    tail = " permutation = [1, 0]" if name == "transpose" else ""
    code.line(f"linalg.{name} ins({given}) outs({output.typed}){tail}")


def _keeps_pairs(operand):
    return not isinstance(operand, Tiled) or operand.results[-1] in (
        f"d{len(operand.sizes) - 1} mod {tile}" for tile in (2, 4)
    )


def vector(code):
    """Two lanes move from one operand to another."""
    operands, rng, type_ = _operands(code, 2, True), code.rng, f"vector<2x{code.element}>"
    if not all(map(_keeps_pairs, operands)):
        return

    def place(operand):
        at = [rng.choice([0, size - 2]) for size in code.sizes]
        is_adjacent = isinstance(operand, Tiled) or operand.strides[-1] == 1
        kind = rng.choice(["affine", "transfer"] if is_adjacent else ["transfer"])
        indices = at if kind == "affine" else (code.value(f"arith.constant {one} : index") for one in at)
        return kind, f"{operand.name}[{', '.join(map(str, indices))}]"

    (source, target), inside = operands, "{in_bounds = [true]}"
    kind, at = place(source)
    read = (
        f"affine.vector_load {at}"
        if kind == "affine"
        else f"vector.transfer_read {at}, {code.constant(0)} {inside}"
    )
    value = code.value(f"{read} : {source.type}, {type_}")
    value = code.value(f"arith.addi {value}, {value} : {type_}")
    kind, at = place(target)
    if kind == "affine":
        code.line(f"affine.vector_store {value}, {at} : {target.type}, {type_}")
    else:
        code.line(f"vector.transfer_write {value}, {at} {inside} : {type_}, {target.type}")


def repeat(code):
    with code.loops([ROUNDS], code.rng.random() < 0.8) as [index]:
        code.rounds.append(index)
        _statements(code, 3)
        code.rounds.pop()


def call(code):
    operands = _operands(code, code.rng.randint(1, len(code.windows)), False)
    for at, operand in enumerate(operands):
        if not isinstance(operand, Tiled) and code.rng.random() < 0.5:
            operands[at] = cast_to(code, operand, replace(operand, offset=None))
    callee = Code(code.rng, code.style, code.functions, code.sizes, code.depth + 1)
    callee.windows = [replace(operand, name=callee.name()) for operand in operands]
    _statements(callee, 3)
    parameters = ", ".join(f"{one.name}: {one.type}" for one in callee.windows)
    symbol = f"@kernel{len(code.functions)}"
    code.functions.append(
        "\n".join([f"func.func private {symbol}({parameters}) {{", *callee.lines, "  return\n}"])
    )
    names, types = ", ".join(one.name for one in operands), ", ".join(one.type for one in operands)
    code.line(f"func.call {symbol}({names}) : ({types}) -> ()")


SIMPLE = [nest, nest, nest, point, point, linalg, linalg, vector]


def _statements(code, most):
    for _ in range(code.rng.randint(1, most)):
        code.rng.choice([*SIMPLE, repeat, repeat, call] if code.depth < 2 else SIMPLE)(code)


def generate(seed, asks=False):
    """The program, and its twin without layouts. With `asks`, buffers ask for layouts and have none."""
    rng, functions = random.Random(seed), []
    main = Code(
        rng,
        windows.Style(request_share=0.6 if asks else 0),
        functions,
        rng.choice([(4,), (8,), (4, 4), (4, 4), (2, 6)]),
    )
    main.windows = [_buffer(main) for _ in range(rng.randint(1, 3))]
    _statements(main, 3)
    _statements(main, 3)
    for buffer in main.windows:
        with main.loops(buffer.sizes, is_affine=rng.random() < 0.5) as indices:
            main.mix(main.value(f"memref.load {buffer.name}[{', '.join(indices)}] : {buffer.type}"))
    main.line(f"return {main.mix(main.constant(0))} : i64")
    numbers = f'memref.global "private" @numbers : memref<{NUMBERS}xi64> = dense<{list(range(NUMBERS))}>'
    text = "\n".join([PRELUDE, numbers, *functions, "func.func @main() -> i64 {", *main.lines, "}\n"])
    return choose(text, lambda laid_out, _: laid_out), choose(text, lambda _, erased: erased)

"""Views for the generator: what is true of each at run time, what its type says, and their ops."""

from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, pairwise
from math import ceil, prod

from . import layouts

PRELUDE = """memref.global "private" @hash : memref<i64> = dense<7>
func.func private @mix(%value: i64) -> i64 {
  %state = memref.get_global @hash : memref<i64>
  %old = memref.load %state[] : memref<i64>
  %factor = arith.constant 31 : i64
  %prime = arith.constant 1000003 : i64
  %scaled = arith.muli %old, %factor : i64
  %sum = arith.addi %scaled, %value : i64
  %new = arith.remui %sum, %prime : i64
  memref.store %new, %state[] : memref<i64>
  return %new : i64
}
func.func private @opaque(%value: i64) -> i64 {
  return %value : i64
}
"""


def packed(sizes):
    return tuple(None if None in sizes[axis + 1 :] else prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


def times(first, second):
    return 0 if 0 in (first, second) else None if None in (first, second) else first * second


def _spelled(item):
    return "?" if item is None else str(item)


@dataclass(frozen=True)
class Window:
    name: str
    sizes: tuple  # at run time
    shape: tuple  # this and the next two are what the type says
    strides: tuple
    offset: int | None
    is_plain: bool
    true_strides: tuple | None  # None where they depend on the path taken
    memory: int  # elements that certainly lie behind it
    may_overlap: bool = False
    element: str = "i64"

    @property
    def type(self):
        layout = f", strided<[{', '.join(map(_spelled, self.strides))}], offset: {_spelled(self.offset)}>"
        return (
            f"memref<{''.join(f'{_spelled(size)}x' for size in self.shape)}"
            f"{self.element}{'' if self.is_plain else layout}>"
        )

    @property
    def typed(self):
        return f"{self.name} : {self.type}"


@dataclass(frozen=True)
class Style:
    """What one program is made of."""

    uses: tuple = ()  # the steps that open no region
    steps: tuple = ()
    makers: tuple = ()
    element: str = "i64"
    visibilities: tuple = ("private",)
    static_share: float = 0.7  # of the sizes of allocations
    storages: tuple = ("alloc",)  # or "alloca"; for i64 also "global", and "bytes" under a `memref.view`
    request_share: float = 0  # of the plain buffers, which ask for a layout
    is_structured: bool = False  # it has no blocks and no function values, which EmitC does not take


class Code:
    """The lines of one function, and the views that are in scope."""

    def __init__(self, rng, style, functions, depth=0):
        self.rng, self.style, self.functions, self.depth = rng, style, functions, depth
        self.element = style.element
        self.lines, self.windows, self._numbers = [], [], count()
        self.before_casts = {}

    def name(self):
        return f"%v{next(self._numbers)}"

    def line(self, text):
        self.lines.append(f"  {text}")

    def value(self, text):
        self.line(f"{(name := self.name())} = {text}")
        return name

    def index(self, number):
        """A constant, or a value that nothing can see through. EmitC converts no call that gives an index."""
        if self.rng.random() < 0.4:
            return self.value(f"arith.constant {number} : index")
        constant = self.value(f"arith.constant {number} : i64")
        return self.converted(self.value(f"func.call @opaque({constant}) : (i64) -> i64"), "i64", "index")

    def mixed(self, numbers):
        """Each number as a literal or as an operand, and what a type then knows of it."""
        known = [number if self.rng.random() < 0.6 else None for number in numbers]
        spelled = [
            self.index(number) if static is None else str(number)
            for number, static in zip(numbers, known, strict=True)
        ]
        return f"[{', '.join(spelled)}]", tuple(known)

    def made(self, window, text):
        return replace(window, name=self.value(text))

    def mix(self, value, type_="i64"):
        return self.value(f"func.call @mix({self.converted(value, type_, 'i64')}) : (i64) -> i64")

    def stir(self, value):
        """Mix an element into the hash, and give a new element."""
        return self.converted(self.mix(value, self.element), "i64", self.element)

    def converted(self, value, old, new):
        if old == new:
            return value
        op = "index_cast" if "index" in (old, new) else "extui" if new == "i64" else "trunci"
        return self.value(f"arith.{op} {value} : {old} to {new}")

    def constant(self, number):
        return self.value(f"arith.constant {number % 2 ** int(self.element[1:])} : {self.element}")

    @contextmanager
    def region(self, head, tail="}"):
        outer = list(self.windows)
        self.line(head)
        self.depth += 1
        yield
        self.depth -= 1
        self.line(tail)
        self.windows = outer

    @contextmanager
    def each_element(self, window, may_be_affine=True):
        """Yields the subscripts, and the dialect whose loads may take them."""
        is_affine = may_be_affine and None not in window.shape and self.rng.random() < 0.6
        indices = [self.name() for _ in window.sizes]
        zero, one = (self.value(f"arith.constant {number} : index") for number in (0, 1))
        for axis, (index, size) in enumerate(zip(indices, window.sizes, strict=True)):
            if is_affine:
                self.line(f"affine.for {index} = 0 to {size} {{")
            else:
                which = self.value(f"arith.constant {axis} : index")
                end = self.value(f"memref.dim {window.name}, {which} : {window.type}")
                self.line(f"scf.for {index} = {zero} to {end} step {one} {{")
        yield f"{window.name}[{', '.join(indices)}] : {window.type}", "affine" if is_affine else "memref"
        self.line("}" * len(indices))


def plain(sizes, shape, element):
    return Window("", tuple(sizes), shape, packed(shape), 0, True, packed(sizes), prod(sizes), False, element)


def request(code, window):
    """Perhaps an attribute that asks for a random layout, which LLVM ignores."""
    if not (window.sizes and code.style.request_share and code.rng.random() < code.style.request_share):
        return ""
    dynamic = {axis for axis, size in enumerate(window.shape) if size is None}
    while True:
        layout = code.rng.choice([layouts.mapped] * 3 + [layouts.permuted])(code.rng, window.sizes)
        if dynamic <= layout.free:
            return f" {{memlayout.layout = {layout.text}}}"


def parameter(code, window):
    return f"{window.name}: {window.type}{request(code, window) if window.is_plain else ''}"


def _nested(rng, sizes):
    return [_nested(rng, sizes[1:]) for _ in range(sizes[0])] if sizes else rng.randrange(1000)


def _global(code, sizes):
    window, symbol = plain(sizes, tuple(sizes), "i64"), f"@g{len(code.functions)}"
    values = _nested(code.rng, sizes)
    code.functions.append(
        f'memref.global "private" {symbol} : {window.type} = dense<{values}>{request(code, window)}'
    )
    return code.made(window, f"memref.get_global {symbol} : {window.type}")


def allocate(code, sizes):
    storage = code.rng.choice(code.style.storages)
    if storage == "global":
        code.windows.append(window := _global(code, sizes))
        return window
    shape = tuple(size if code.rng.random() < code.style.static_share else None for size in sizes)
    window = plain(sizes, shape, code.element)
    operands = ", ".join(
        code.index(size) for size, static in zip(sizes, shape, strict=True) if static is None
    )
    if storage == "bytes":
        raw = f"memref<{8 * prod(sizes)}xi8>"
        source, start = code.value(f"memref.alloc() : {raw}"), code.value("arith.constant 0 : index")
        window = code.made(window, f"memref.view {source}[{start}][{operands}] : {raw} to {window.type}")
    else:
        window = code.made(window, f"memref.{storage}({operands}){request(code, window)} : {window.type}")
    with code.each_element(window) as (element, dialect):
        code.line(f"{dialect}.store {code.stir(code.constant(1))}, {element}")
    code.windows.append(window)
    return window


def subview(code, source, sizes=None, drops=None):
    rng = code.rng
    sizes = sizes or [rng.randint(1, size) if rng.random() < 0.7 else size for size in source.sizes]
    steps = [
        rng.randint(1, max(1, min(2, (limit - 1) // max(1, size - 1))))
        for size, limit in zip(sizes, source.sizes, strict=True)
    ]
    offsets = [
        rng.randint(0, limit - 1 - (size - 1) * step)
        for size, step, limit in zip(sizes, steps, source.sizes, strict=True)
    ]
    (at, known_at), (by, known_by) = code.mixed(offsets), code.mixed(steps)
    if drops is None:
        drops = [axis for axis, size in enumerate(sizes) if size == 1] if rng.random() < 0.5 else []
    long, shape = (str(list(sizes)), tuple(sizes)) if drops else code.mixed(sizes)
    moves = [source.offset, *map(times, known_at, source.strides)]

    def kept(items):
        return tuple(item for axis, item in enumerate(items) if axis not in drops)

    true_strides = source.true_strides and kept(map(times, steps, source.true_strides))
    offset = None if None in moves else sum(moves)
    window = replace(
        source,
        sizes=kept(sizes),
        shape=kept(shape),
        strides=kept(map(times, known_by, source.strides)),
        offset=offset,
        is_plain=False,
        true_strides=true_strides,
    )
    return code.made(window, f"memref.subview {source.name}{at} {long} {by} : {source.type} to {window.type}")


def transpose(code, source, order=None):
    order = order or code.rng.sample(range(len(source.sizes)), len(source.sizes))
    if len(order) < 2:
        return source
    fields = {
        field: (items := getattr(source, field)) and tuple(items[axis] for axis in order)
        for field in ("sizes", "shape", "strides", "true_strides")
    }
    window = replace(source, is_plain=False, **fields)
    old, new = (", ".join(f"d{axis}" for axis in axes) for axes in (sorted(order), order))
    return code.made(
        window, f"memref.transpose {source.name} ({old}) -> ({new}) : {source.type} to {window.type}"
    )


def expand(code, source):
    if not 0 < len(source.sizes) < 4:
        return source
    axis = code.rng.randrange(len(source.sizes))
    inner = code.rng.choice([factor for factor in range(1, 7) if source.sizes[axis] % factor == 0])
    outer = source.sizes[axis] // inner

    def split(items, first, second):
        return items and (*items[:axis], first, second, *items[axis + 1 :])

    true = source.true_strides
    window = replace(
        source,
        sizes=split(source.sizes, outer, inner),
        shape=split(source.shape, source.shape[axis] and outer, inner),
        strides=split(source.strides, times(source.strides[axis], inner), source.strides[axis]),
        is_plain=source.is_plain or (source.strides, source.offset) == ((1,), 0),
        true_strides=true and split(true, true[axis] * inner, true[axis]),
    )
    groups = [[at, at + 1] if at == axis else [at + (at > axis)] for at in range(len(source.sizes))]
    sizes = ", ".join(
        str(static or code.index(size)) for size, static in zip(window.sizes, window.shape, strict=True)
    )
    return code.made(
        window,
        f"memref.expand_shape {source.name} {groups} output_shape [{sizes}] : {source.type} into "
        f"{window.type}",
    )


def collapse(code, source):
    true = source.true_strides or ()
    joins = [
        axis
        for axis, (outer, inner) in enumerate(pairwise(true))
        if outer == inner * source.sizes[axis + 1] and source.sizes[axis + 1] > 1
    ]
    if not joins:
        return source
    axis = code.rng.choice(joins)

    def joined(items, item):
        return (*items[:axis], item, *items[axis + 2 :])

    shape = joined(source.shape, times(*source.shape[axis : axis + 2]))
    strides = (
        packed(shape)
        if source.is_plain
        else joined(source.strides, source.shape[axis + 1] and source.strides[axis + 1])
    )
    window = replace(
        source,
        sizes=joined(source.sizes, prod(source.sizes[axis : axis + 2])),
        shape=shape,
        strides=strides,
        true_strides=joined(true, true[axis + 1]),
    )
    groups = [[at, at + 1] if at == axis else [at + (at > axis)] for at in range(len(window.sizes))]
    return code.made(
        window, f"memref.collapse_shape {source.name} {groups} : {source.type} into {window.type}"
    )


def reinterpret(code, source, sizes=None):
    rng = code.rng
    sizes = sizes or [rng.randint(1, 3) for _ in range(rng.randint(1, 3))]
    choices = [0, -1, -2, 1, 1, 2, 3, *(source.true_strides or ()), *packed(sizes)]
    strides = [rng.choice(choices) for _ in sizes]
    moves = [(size - 1) * stride for size, stride in zip(sizes, strides, strict=True)]
    low, high = -sum(min(0, move) for move in moves), source.memory - 1 - sum(max(0, move) for move in moves)
    if low > high:
        return source
    operand = source.typed
    if rng.random() < 0.3:
        base, rank = code.name(), len(source.sizes)
        types = ", ".join([f"memref<{source.element}>"] + ["index"] * (1 + 2 * rank))
        code.line(f"{base}:{2 + 2 * rank} = memref.extract_strided_metadata {operand} -> {types}")
        operand = f"{base}#0 : memref<{source.element}>"
    (at, (offset,)), (long, shape), (by, known) = map(code.mixed, ([rng.randint(low, high)], sizes, strides))
    window = Window(
        "", tuple(sizes), shape, known, offset, False, tuple(strides), source.memory, True, source.element
    )
    name, type_ = operand.split(" : ")
    return code.made(
        window,
        f"memref.reinterpret_cast {name} to offset: {at}, sizes: {long}, strides: {by} : {type_} "
        f"to {window.type}",
    )


def cast_to(code, source, like):
    window = replace(source, shape=like.shape, strides=like.strides, offset=like.offset, is_plain=False)
    if window.type == source.type:
        return source
    window = code.made(window, f"memref.cast {source.typed} to {window.type}")
    code.before_casts[window.name] = code.before_casts.get(source.name, source)
    return window


def plain_cast(code, source, shape=None):
    """Between plain types, with more or fewer of the sizes static."""
    if shape is None:
        shape = tuple(size if code.rng.random() < 0.5 else None for size in source.sizes)
    if not source.is_plain or shape == source.shape:
        return source
    window = replace(source, shape=shape, strides=packed(shape))
    return code.made(window, f"memref.cast {source.typed} to {window.type}")


def reshape(code, source):
    if not (source.is_plain and source.sizes and source.true_strides):
        return source
    count = prod(source.sizes)
    rows = code.rng.choice([factor for factor in range(1, 7) if count % factor == 0])
    sizes = (rows, count // rows)
    shape = code.value("memref.alloca() : memref<2xindex>")
    for axis, size in enumerate(sizes):
        code.line(
            f"affine.store {code.value(f'arith.constant {size} : index')}, {shape}[{axis}] : memref<2xindex>"
        )
    window = replace(plain(sizes, sizes, source.element), memory=source.memory)
    return code.made(
        window, f"memref.reshape {source.name}({shape}) : ({source.type}, memref<2xindex>) -> {window.type}"
    )


def loosen(code, source):
    def some(items):
        return tuple(item if code.rng.random() < 0.4 else None for item in items)

    return cast_to(
        code,
        source,
        replace(
            source, shape=some(source.shape), strides=some(source.strides), offset=some([source.offset])[0]
        ),
    )


def tighten(code, source):
    return cast_to(
        code, source, replace(source, shape=source.sizes, strides=source.true_strides or source.strides)
    )


def hint(code, source):
    element_bytes = ceil(int(source.element[1:]) / 8)  # all that a view at any offset can promise
    return code.made(source, f"memref.assume_alignment {source.name}, {element_bytes} : {source.type}")


def through_another_space(code, source):
    far = f"{source.type[:-1]}, 1>"
    there = code.value(f"memref.memory_space_cast {source.typed} to {far}")
    return code.made(source, f"memref.memory_space_cast {there} : {far} to {source.type}")


MAKERS = [
    *[subview] * 4,
    transpose,
    transpose,
    expand,
    collapse,
    collapse,
    reinterpret,
    loosen,
    tighten,
    hint,
    through_another_space,
]


def of_sizes(code, sizes):
    """A view with these sizes, of a new buffer."""
    rng, kind = code.rng, code.rng.random()
    if kind < 0.25 or not sizes:
        return allocate(code, sizes)
    if kind < 0.4 and len(sizes) > 1:
        return transpose(code, of_sizes(code, sizes[::-1]), list(range(len(sizes)))[::-1])
    if kind < 0.55 and 1 not in sizes and len(sizes) < 4:
        axis = rng.randint(0, len(sizes))
        wider = [*sizes[:axis], 1, *sizes[axis:]]
        return subview(code, allocate(code, [size + rng.randint(0, 2) for size in wider]), wider, [axis])
    return subview(code, allocate(code, [size + rng.choice([0, 1, size]) for size in sizes]), list(sizes), [])

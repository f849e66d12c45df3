"""Steps that allocate, access, copy and measure buffers, and keep them in globals and tables."""

import math
import struct
from dataclasses import replace

from . import layouts
from .body import listed
from .buffers import allocate, create, digest, dim, fill, has_elements, keep, mix, noise, pick, sibling
from .memrefs import WIDTHS, Buffer, Memref, random_shape, random_sizes, random_type

_PACKED = {"i8": "b", "i16": "h", "i32": "i", "i64": "q", "f32": "f", "f64": "d"}


def temporary(body):
    op = body.rng.choice(["alloc", "alloca"])
    digest(body, buffer := create(body, op=op))
    if op == "alloc":
        body.line(f"memref.dealloc {buffer} : {buffer.type}")


def lookalike(body):
    """Its run-time sizes are another buffer's."""
    model = pick(body)
    type_ = random_type(body.rng, model.sizes)
    sizes = [dim(body, model, axis) for axis, size in enumerate(type_.shape) if size is None]
    fill(body, buffer := Buffer(body.value(f"memref.alloc({listed(sizes)}) : {type_}"), type_, model.sizes))
    keep(body, buffer)


def point_access(body):
    buffer = pick(body, has_elements)
    element, point = buffer.type.element, [body.rng.randrange(size) for size in buffer.sizes]
    value = noise(body, element)
    if body.chance():
        place = f"{buffer}[{listed(body.index(at) for at in point)}]"
        kind = body.rng.choice(["assign", "addf" if element[0] == "f" else "addi"])
        old = body.value(
            f"memref.atomic_rmw {kind} {value}, {place} : ({element}, {buffer.type}) -> {element}"
        )
        mix(body, old, element)
    else:
        known = body.opaque if body.is_top_level else body.constant
        subscripts = [at if body.chance() else f"symbol({known(at + 2)}) - 2" for at in point]
        body.line(f"affine.store {value}, {buffer}[{listed(subscripts)}] : {buffer.type}")
    digest(body, buffer)


def computed_subscripts(body):
    """The rewriter simplifies these together with the layout."""
    buffer = pick(body, has_elements)
    forms = ["{i}", "{last} - {i}", "({i} * 3 + {j}) mod {size}", "{i} floordiv 2", "{i} ceildiv 3"]
    forms += ["({i} - {j} - 5) mod {size}", "({i} floordiv 4) * 4", "{i} mod 2"]
    with body.loops(buffer.sizes, affine=True) as (inner, index):
        subscripts = [
            body.rng.choice(forms).format(i=name, j=body.rng.choice(index), size=size, last=size - 1)
            for name, size in zip(index, buffer.sizes, strict=True)
        ]
        value = inner.value(f"affine.load {buffer}[{listed(subscripts)}] : {buffer.type}")
        mix(inner, value, buffer.type.element)


def measure(body):
    buffer = pick(body)
    rank = body.value(f"memref.rank {buffer} : {buffer.type}")
    with body.loops([rank], affine=False) as (inner, [axis]):
        mix(inner, inner.value(f"memref.dim {buffer}, {axis} : {buffer.type}"), "index")


def copy(body, buffer=None):
    buffer = buffer or pick(body)
    same = not buffer.type.erased_layout and body.chance(0.4)
    other = create(body, buffer.sizes, buffer.type.element, buffer.type.layout if same else None)
    source, target = body.rng.sample([buffer, other], 2)
    if body.chance(0.7):
        body.line(f"memref.copy {source}, {target} : {source.type} to {target.type}")
    else:
        body.line(f"linalg.copy ins({source} : {source.type}) outs({target} : {target.type})")
    digest(body, target)


def _cast(body, buffer, type_):
    return Buffer(body.value(f"memref.cast {buffer} : {buffer.type} to {type_}"), type_, buffer.sizes)


def shape_cast(body):
    buffer = pick(body, lambda buffer: buffer.type.layout.free)
    shape = random_shape(body.rng, buffer.sizes, buffer.type.layout)
    keep(body, _cast(body, buffer, replace(buffer.type, shape=shape)))


def row_major_cast(body):
    sizes = random_sizes(body.rng, smallest=1)
    # Only the outermost size may be `?`, or the plain type's strides would not be static.
    plain = replace(layouts.plain(sizes), free=frozenset({0}))
    before, after = body.rng.sample([layouts.row_major(sizes), plain], 2)
    source = create(body, sizes, layout=before)
    result = _cast(body, source, random_type(body.rng, sizes, source.type.element, after))
    fill(body, result)
    keep(body, source, result)


def _nested(values, sizes):
    if not sizes:
        return str(values[0])
    step = len(values) // sizes[0]
    return f"[{listed(_nested(values[at : at + step], sizes[1:]) for at in range(0, len(values), step))}]"


def global_buffer(body):
    rng, sizes = body.rng, random_sizes(body.rng)
    element = rng.choice(list(WIDTHS))
    type_ = Memref(sizes, element, layouts.any_layout(rng, sizes))
    values = [rng.randint(-128, 127) * (0.5 if element[0] == "f" else 1) for _ in range(math.prod(sizes))]
    literals = ["uninitialized", "dense<>"]
    if values:
        packed = struct.pack(f"<{len(values)}{_PACKED[element]}", *values).hex().upper()
        literals[1:] = [f"dense<{text}>" for text in (_nested(values, sizes), f'"0x{packed}"', values[0])]
    literal, symbol = rng.choice(literals), body.module.fresh("weights")
    constant = "constant " if literal != "uninitialized" and body.chance(0.3) else ""
    body.module.definitions.append(f'memref.global "private" {constant}@{symbol} : {type_} = {literal}')
    first, second = (Buffer(body.value(f"memref.get_global @{symbol} : {type_}"), type_, sizes) for _ in "12")
    if literal == "uninitialized":
        fill(body, first)
    (digest if constant else keep)(body, second)


def table(body):
    first = pick(body)
    entries = [first, sibling(body, first)]
    type_ = Memref((2,), first.type, layouts.any_layout(body.rng, (2,)))
    holder = allocate(body, type_, (2,))
    for at, entry in enumerate(entries):
        body.line(f"memref.store {entry}, {holder}[{body.index(at)}] : {type_}")
    at = body.rng.randrange(2)
    loaded = entries[at]._replace(name=body.value(f"memref.load {holder}[{body.index(at)}] : {type_}"))
    if loaded.type.may_lose_sizes:
        digest(body, loaded, ask=False)  # a table has no room for the size (ML108)
    else:
        keep(body, loaded)


STEPS = [
    temporary,
    lookalike,
    point_access,
    computed_subscripts,
    measure,
    copy,
    copy,
    shape_cast,
    row_major_cast,
    global_buffer,
    table,
]

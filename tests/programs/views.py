"""Steps that take subviews and views."""

import math

from . import layouts, memory
from .body import Body, listed, renamed, typed
from .buffers import create, digest, fill, has_elements, keep, pick
from .linalg import fill_with_linalg
from .memrefs import WIDTHS, Buffer, Memref, random_sizes, random_type


def _times(a, b):
    return 0 if 0 in (a, b) else None if None in (a, b) else a * b


def _sliced(base, offsets, steps, kept):
    """The strides and offset that MLIR infers. None is `?`."""
    strides, offset = base
    terms = [offset, *map(_times, offsets, strides)]
    return [_times(steps[at], strides[at]) for at in kept], None if None in terms else sum(terms)


def _subview(body, source, bases):
    """`bases` holds the source's strides and offset, in the laid-out program and in the erased one."""
    rng, slices = body.rng, []
    for limit in source.sizes:
        offset, step = rng.randrange(limit), rng.choice([1, 1, 2, 3])
        slices.append((offset, rng.randint(1, (limit - 1 - offset) // step + 1), step))
    actual = list(zip(*slices, strict=True))
    offsets, shape, steps = static = [[None if body.chance(0.3) else n for n in row] for row in actual]
    lists = " ".join(
        f"[{listed(body.index(n) if known is None else n for n, known in zip(*rows, strict=True))}]"
        for rows in zip(actual, static, strict=True)
    )
    kept = [axis for axis, size in enumerate(shape) if size != 1 or body.chance(0.4)] or [0]
    keeps_strides = set(steps) == {1} and all(None not in strides for strides, _ in bases)
    if not keeps_strides and any(actual[1][axis] == 1 for axis in kept):
        # LLVM's lowering tells dropped unit axes from kept ones by their old strides, or else crashes.
        kept = range(len(shape))
    bases = [_sliced(base, offsets, steps, kept) for base in bases]
    laid_out, erased = (layouts.spell_strided(*base) for base in bases)
    layout = layouts.Layout(laid_out, (), (), frozenset())
    type_ = Memref(tuple(shape[axis] for axis in kept), source.type.element, layout, erased)
    name = body.value(f"memref.subview {source}{lists} : {source.type} to {type_}")
    view = Buffer(name, type_, tuple(actual[1][axis] for axis in kept))
    return _subview(body, view, bases) if body.chance(0.3) else view


def _any_subview(body):
    # MLIR takes subviews of strided types only.
    buffer = pick(body, lambda buffer: buffer.type.layout.strides and has_elements(buffer))
    layout, packed = buffer.type.layout, layouts.row_major_strides(buffer.type.shape)
    return buffer, _subview(body, buffer, [(layout.strides, layout.offset), (packed, 0)])


def accessed_subview(body):
    buffer, view = _any_subview(body)
    digest(body, view)
    body.rng.choice([fill, fill, fill_with_linalg, memory.copy])(body, view)
    digest(body, buffer)


def escaping_subview(body):
    """Its users need the type as written, so folding must cast back. Normalizing would have to give up."""
    buffer, view = _any_subview(body)
    digest(body, view)
    callee, symbol = Body(body.module), body.module.fresh("window")
    [received] = renamed([view], [callee.name()])
    fill(callee, received)
    callee.line(f"return {typed([received])}")
    body.module.define(f"private @{symbol}({received}: {view.type}) -> {view.type}", callee)
    digest(
        body, view._replace(name=body.value(f"func.call @{symbol}({view}) : ({view.type}) -> {view.type}"))
    )
    digest(body, buffer)


def byte_view(body):
    sizes, shift = random_sizes(body.rng, smallest=1), body.rng.choice([0, 8, 16])
    type_ = random_type(body.rng, sizes, layout=layouts.plain(sizes))
    length = (shift + math.prod(sizes) * WIDTHS[type_.element] // 8,)
    raw = create(body, length, "i8", layouts.plain(length))
    operands = [body.index(size) for size, static in zip(sizes, type_.shape, strict=True) if static is None]
    name = body.value(f"memref.view {raw}[{body.index(shift)}][{listed(operands)}] : {raw.type} to {type_}")
    fill(body, view := Buffer(name, type_, sizes))
    digest(body, raw)
    keep(body, view)


STEPS = [accessed_subview, accessed_subview]

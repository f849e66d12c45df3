"""The linalg dialect, on memrefs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..editing.tiles import Body
from ..layout.affine import AffineMap, Expr, dimension, dimensions
from ..layout.shape import are_compatible
from ..program.program import Reader
from ..roles.bulk import Bulk
from ..roles.linalg_op import NAMED_ATTRIBUTES, LoopIndex
from ..roles.role import Role
from ..roles.structured import Structured
from ..syntax.attributes import Attributes, Unreadable, list_counts, list_elements
from ..syntax.cursor import Cursor, Generic
from ..syntax.lexical import Span, without_comments
from ..syntax.lists import Typed
from ..syntax.types import Memref
from .common import later
from .common import linalg_bodies as bodies

# One letter for each loop: those of the output, then the reductions in the order of the last input,
# unless another order stands before a colon.
# In the first input, a capital letter slides a window: stride * X + dilation * x.
_CONTRACTIONS = {
    "dot": "k,k->",
    "matvec": "mk,k->m",
    "vecmat": "k,kn->n",
    "matmul": "mk,kn->mn",
    "matmul_transpose_a": "km,kn->mn",
    "matmul_transpose_b": "mk,nk->mn",
    "batch_matvec": "bmk,bk->bm",
    "batch_vecmat": "bk,bkn->bn",
    "batch_matmul": "bmk,bkn->bmn",
    "batch_reduce_matmul": "bmnk:bmk,bkn->mn",
    "mmt4d": "mnkabc:mkac,nkbc->mnab",
    "batch_mmt4d": "zmnkabc:zmkac,znkbc->zmnab",
    "conv_1d": "W,w->W",
    "conv_2d": "HW,hw->HW",
    "conv_3d": "DHW,dhw->DHW",
    "conv_1d_nwc_wcf": "nWc,wcf->nWf",
    "conv_1d_ncw_fcw": "ncW,fcw->nfW",
    "conv_2d_nhwc_hwcf": "nHWc,hwcf->nHWf",
    "conv_2d_nhwc_fhwc": "nHWc,fhwc->nHWf",
    "conv_2d_nchw_fchw": "ncHW,fchw->nfHW",
    "conv_3d_ndhwc_dhwcf": "nDHWc,dhwcf->nDHWf",
    "depthwise_conv_1d_nwc_wc": "nWc,wc->nWc",
    "depthwise_conv_2d_nhwc_hwc": "nHWc,hwc->nHWc",
    "depthwise_conv_2d_nchw_chw": "nHWchw:ncHW,chw->ncHW",
    "conv_3d_ncdhw_fcdhw": "ncDHW,fcdhw->nfDHW",
    "conv_2d_ngchw_gfchw": "ngcHW,gfchw->ngfHW",
    "conv_2d_nhwgc_gfhwc": "nHWgc,gfhwc->nHWgf",
    "depthwise_conv_1d_ncw_cw": "nWcw:ncW,cw->ncW",
    "depthwise_conv_1d_nwc_wcm": "nWc,wcm->nWcm",
    "depthwise_conv_2d_nhwc_hwcm": "nHWc,hwcm->nHWcm",
    "depthwise_conv_3d_ndhwc_dhwc": "nDHWdhwc:nDHWc,dhwc->nDHWc",
    "depthwise_conv_3d_ncdhw_cdhw": "nDHWdhwc:ncDHW,cdhw->ncDHW",
    "depthwise_conv_3d_ndhwc_dhwcm": "nDHWmdhwc:nDHWc,dhwcm->nDHWcm",
}
# Each is a contraction whose two inputs are followed by their zero points.
_QUANTIZED_CONVOLUTIONS = """conv_2d_nhwc_hwcf conv_2d_nhwc_fhwc conv_2d_nchw_fchw conv_2d_nhwgc_gfhwc
    conv_2d_ngchw_gfchw conv_3d_ndhwc_dhwcf depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwcm"""
_QUANTIZED = {"quantized_matmul": "matmul", "quantized_batch_matmul": "batch_matmul"} | {
    f"{name}_q": name for name in _QUANTIZED_CONVOLUTIONS.split()
}
_POOLINGS = {
    f"pooling_{axes}_{name}": (formula, kind)
    for axes, formula, names in (
        ("nwc", "nWc,w->nWc", "sum max min max_unsigned min_unsigned"),
        ("ncw", "ncW,w->ncW", "sum max"),
        ("nhwc", "nHWc,hw->nHWc", "sum max min max_unsigned min_unsigned"),
        ("nchw", "ncHW,hw->ncHW", "sum max"),
        ("ndhwc", "nDHWc,dhw->nDHWc", "sum max min"),
    )
    for name in names.split()
    for kind in ["add" if name == "sum" else name]
}
# The ops that own each attribute. On any other op MLIR ignores it, so it must not shape the generic op.
_OWNERS = {
    "cast": r"matmul.*|batch_(reduce_)?matmul|contract|copy|elemwise_.*",
    "fun": "elemwise_.*",
    "indexing_maps": r"(batch_(reduce_)?)?matmul|contract|elementwise",
    "strides": r"conv_.d_.*|depthwise_.*|pooling_.*",
    "dilations": r"conv_.d_.*|depthwise_.*|pooling_.*",
    "kind": "elementwise",
    "permutation": "transpose",
    "dimensions": "reduce|broadcast",
    "iterator_types": "generic",
}
_PAYLOAD = re.compile(r"\{\s*([a-z_0-9]+\.[\w.]+)\s*(\{.*\})?\s*\}", re.DOTALL)


@dataclass
class _Form:
    """A linalg op's parts, from either syntax."""

    cursor: Cursor
    inputs: list[Typed] = field(default_factory=list)
    outputs: list[Typed] = field(default_factory=list)
    generic: Generic | None = None
    clauses: dict[str, Span] = field(default_factory=dict)  # `permutation = [...]` and the like
    payload: tuple[str, str] | None = None  # the op of a short form, and its attributes
    arguments: Span | None = None

    @property
    def attributes(self) -> Attributes:
        return self.cursor.attributes

    @property
    def is_unsigned(self) -> bool:
        return "cast_unsigned" in without_comments(self.attributes.value("cast"))

    def span(self, name: str) -> Span:
        return (
            self.cursor.types.expand(*self.clauses[name])
            if name in self.clauses
            else self.attributes.span(name)
        )

    def integers(self, name: str) -> list[int]:
        return [count.value for count in list_counts(self.cursor.text, self.span(name))]

    def given_maps(self) -> list[AffineMap] | None:
        if "indexing_maps" not in self.clauses and "indexing_maps" not in self.attributes:
            return None
        return [
            self.cursor.types.map_at(*span)
            for span in list_elements(self.cursor.text, self.span("indexing_maps"))
        ]

    def rank(self, operand: Typed) -> int:
        return len(operand.ref.type.shape) if isinstance(operand.ref.type, Memref) else 0

    def role(
        self, maps: Sequence[AffineMap], body: Body | None, reductions: frozenset[int] | None = None
    ) -> Structured:
        """Unless `reductions` says otherwise, a loop reduces if the last output does not use it."""
        if reductions is None:
            used = (
                {var.position for result in maps[-1].results for var in result.variables()} if maps else set()
            )
            reductions = frozenset(range(maps[-1].dims if maps else 0)) - used
        cursor, operands = self.cursor, self.inputs + self.outputs
        shared = (
            cursor.op,
            operands,
            len(self.inputs),
            maps,
            reductions,
            self.attributes,
            self.generic,
            cursor.last,
        )
        return Structured(*shared, None if self.generic else body, self.arguments)


def _read(cursor: Cursor) -> _Form:
    form = _Form(cursor)
    if cursor.op.generic:
        _read_generic(form)
    else:
        _read_custom(form)
    if not form.outputs or not all(isinstance(output.ref.type, Memref) for output in form.outputs):
        raise Unreadable("its outputs are not all memrefs")
    name = cursor.op.name.removeprefix("linalg.")
    for attribute, owners in _OWNERS.items() if name != "generic" else ():
        if attribute in form.attributes and not re.fullmatch(owners, name):
            raise Unreadable(f"it has a '{attribute}' attribute, which is not one of its own")
    return form


def _read_generic(form: _Form) -> None:
    form.generic = generic = form.cursor.generic()
    operands = [generic.typed(position) for position in range(len(generic.uses))]
    if form.attributes.segments_name in form.attributes:
        split = form.attributes.segments(2)[0].value
    else:
        split = len(operands) // 2 if form.cursor.op.name == "linalg.reduce" else len(operands) - 1
    form.inputs, form.outputs = operands[:split], operands[split:]
    label = form.cursor.op.regions[0].blocks[0].label if form.cursor.op.regions else None
    if label is None or len(label.uses) != len(operands):
        raise Unreadable("its body does not take one element of each operand")


def _read_custom(form: _Form) -> None:
    cursor = form.cursor

    def operands() -> list[Typed]:
        cursor.expect("(")
        values, types = cursor.values_and_types()
        cursor.expect(")")
        if len(values.entries) != len(types.entries):
            raise Unreadable("expected a type for each operand")
        return [
            Typed(v.use, t.ref) for v, t in zip(values.entries, types.entries, strict=True) if v.use and t.ref
        ]

    while cursor.position < cursor.op.end and not cursor.at_region() and not cursor.starts_with("loc"):
        is_first = cursor.last == cursor.op.name_end
        if cursor.properties():
            continue
        if cursor.take("ins"):
            form.inputs = operands()
        elif cursor.take("outs"):
            form.outputs = operands()
        elif cursor.take("attrs"):
            cursor.attributes.add(cursor.after("=", cursor.atom))
        elif is_first and cursor.op.name in ("linalg.map", "linalg.reduce") and cursor.peek_any("{"):
            found = _PAYLOAD.fullmatch(without_comments(cursor.text[slice(*cursor.atom())]))
            form.payload = (found[1], " ".join((found[2] or "").splitlines())) if found else None
        elif cursor.op.name == "linalg.elementwise" and cursor.peek_any("<"):
            form.clauses["kind"] = cursor.atom()
        elif cursor.peek_any("{#"):
            cursor.attributes.add(cursor.atom())
        elif cursor.peek_any("("):
            start, end = cursor.atom()
            form.arguments = start + 1, end - 1
        else:
            name = cursor.text[slice(*cursor.atom())]
            form.clauses[name] = cursor.after("=", cursor.atom)
    cursor.skip_rest()


def _generic_op(form: _Form) -> Role:
    kinds = [form.cursor.text[start:end] for start, end in form.attributes.elements("iterator_types")]
    reductions = frozenset(loop for loop, kind in enumerate(kinds) if "parallel" not in kind)
    return replace(form.role(form.given_maps() or [], None, reductions), is_named=False, takes_any_rank=True)


def _formula_maps(form: _Form, formula: str) -> list[AffineMap]:
    order, _, formula = formula.rpartition(":")
    first, second, output = re.split(",|->", formula)
    loops = [*order] or [*output, *(letter for letter in second if letter not in output)]
    windows = [letter for letter in first if letter.isupper()]

    def factor(name: str, letter: str) -> int:
        values = form.integers(name) if name in form.attributes else [1]
        if len(values) not in (1, len(windows)):
            raise Unreadable(f"it has the wrong number of {name}")
        return values[windows.index(letter) % len(values)]

    def index(letter: str) -> Expr:
        return dimension(loops.index(letter))

    slid = tuple(
        index(c) * factor("strides", c) + index(c.lower()) * factor("dilations", c)
        if c.isupper()
        else index(c)
        for c in first
    )
    return [
        AffineMap(len(loops), 0, results)
        for results in (slid, tuple(map(index, second)), tuple(map(index, output)))
    ]


def _contraction(formula: str | None) -> Callable[[_Form], Role]:
    def build(form: _Form) -> Role:
        maps = form.given_maps() or (_formula_maps(form, formula) if formula else [])
        if form.is_unsigned and form.cursor.op.name == "linalg.batch_reduce_matmul":
            return form.role(maps, bodies.unknown("LLVM's releases do not agree on what its cast means"))
        since = 21 if form.cursor.op.name == "linalg.batch_matmul" else 0
        return form.role(maps, bodies.multiplied_and_added(form.is_unsigned, since))

    return build


def _quantized(formula: str) -> Callable[[_Form], Role]:
    def build(form: _Form) -> Role:
        first, second, output = _formula_maps(form, formula)
        scalar = AffineMap(output.dims, 0, ())
        return form.role([first, second, scalar, scalar, output], bodies.quantized)

    return build


def _grouped_convolution(form: _Form) -> Role:
    """Before LLVM 18, `conv_2d_ngchw_fgchw` read its filter as `gfchw`. The shapes may tell which."""
    shapes = [ref.type.shape for _, ref in form.inputs[1:] + form.outputs if isinstance(ref.type, Memref)]
    if list(map(len, shapes)) != [5, 5]:
        raise Unreadable("its filter or its output does not have five axes")
    (first, second, *_), (_, groups, filters, *_) = shapes
    body = bodies.multiplied_and_added(False, 0)
    if are_compatible((first, second), (groups, filters)) and (first, second) != (1, 1):
        why = "LLVM's releases do not agree on the order of its filter's axes; pass --llvm-version"
        if form.generic:
            raise Unreadable(f"{why}, and use its custom syntax")
        body = bodies.since(18, body, why)
    return form.role(_formula_maps(form, "ngcHW,fgchw->ngfHW"), body)


def _elemwise(default: str) -> Callable[[_Form], Role]:
    def build(form: _Form) -> Role:
        found = re.search(r"<\s*(\w+)\s*>", without_comments(form.attributes.value("fun")))
        name = (
            found[1].removesuffix("_signed")
            if found
            else "its 'fun'"
            if "fun" in form.attributes
            else default
        )
        return _any_rank(form, bodies.converted_first(name, form.is_unsigned))

    return build


def _pooling(formula: str, name: str) -> Callable[[_Form], Role]:
    return lambda form: form.role(_formula_maps(form, formula), bodies.pooled(name))


def _identity_maps(form: _Form) -> list[AffineMap]:
    rank = form.rank(form.outputs[0])
    return [AffineMap(rank, 0, dimensions(form.rank(operand))) for operand in form.inputs + form.outputs]


def _any_rank(form: _Form, body: Body | None) -> Structured:
    role = form.role(_identity_maps(form), body)
    role.takes_any_rank = True
    return role


def _pointwise(name: str) -> Callable[[_Form], Role]:
    return lambda form: _any_rank(form, bodies.pointwise(name))


def _elementwise(form: _Form) -> Role:
    kind = re.search(r"<\s*(\w+)", without_comments(form.cursor.text[slice(*form.span("kind"))]))
    name = kind[1].removesuffix("_signed") if kind else "its kind"
    return form.role(form.given_maps() or _identity_maps(form), bodies.pointwise(name))


def _fill_or_copy(form: _Form) -> Role:
    role, op = _any_rank(form, bodies.moved(form.is_unsigned)), form.cursor.op
    last = role.body_ops[-1].uses if len(role.body_ops) == 1 else ()
    only_moves = not form.generic or [use.value for use in last] == role.body_arguments[:1]
    elements = {"".join(element.type.split()) for element in role.elements(str)}
    if len(form.inputs) == len(form.outputs) == len(elements) == 1 and only_moves:
        filler = form.inputs[0] if op.name == "linalg.fill" else None
        with suppress(Unreadable):  # one that converts its elements can only be composed
            buffers, own = role.operands[bool(filler) :], NAMED_ATTRIBUTES | role.own_attributes
            role.fallback = Bulk(op, buffers, filler, form.attributes, role.end, own)
    return role


def _payload_body(form: _Form, reduces: bool) -> Body | None:
    if not (form.generic or form.arguments or form.payload):
        raise Unreadable("its short form names no op")
    return bodies.payload(*form.payload, reduces) if form.payload else None


def _map(form: _Form) -> Role:
    return _any_rank(form, _payload_body(form, reduces=False))


def _without(rank: int, dropped: Sequence[int]) -> AffineMap:
    return AffineMap(rank, 0, tuple(dimension(axis) for axis in range(rank) if axis not in dropped))


def _reduce(form: _Form) -> Role:
    rank = form.rank(form.inputs[0]) if form.inputs else 0
    maps = [AffineMap.identity(rank)] * len(form.inputs) + [
        _without(rank, form.integers("dimensions"))
    ] * len(form.outputs)
    return form.role(maps, _payload_body(form, reduces=True))


def _broadcast(form: _Form) -> Role:
    rank = form.rank(form.outputs[0])
    return form.role(
        [_without(rank, form.integers("dimensions")), AffineMap.identity(rank)], bodies.moved(False)
    )


def _transpose(form: _Form) -> Role:
    order = form.integers("permutation")
    if sorted(order) != list(range(len(order))):
        raise Unreadable("its permutation is not one")
    source = AffineMap(len(order), 0, tuple(dimension(order.index(axis)) for axis in range(len(order))))
    return form.role([source, AffineMap.identity(len(order))], bodies.moved(False))


_BUILDERS: dict[str, Callable[[_Form], Role]] = {
    "generic": _generic_op,
    "fill": _fill_or_copy,
    "copy": _fill_or_copy,
    "elementwise": _elementwise,
    "map": _map,
    "reduce": _reduce,
    "broadcast": _broadcast,
    "transpose": _transpose,
    "contract": _contraction(None),
    **{name: _contraction(formula) for name, formula in _CONTRACTIONS.items()},
    **{name: _quantized(_CONTRACTIONS[plain]) for name, plain in _QUANTIZED.items()},
    "conv_2d_ngchw_fgchw": _grouped_convolution,
    "elemwise_unary": _elemwise("exp"),
    "elemwise_binary": _elemwise("add"),
    **{name: _pooling(*how) for name, how in _POOLINGS.items()},
    **{name: _pointwise(name) for name in bodies.POINTWISE},
}


def _reader(build: Callable[[_Form], Role]) -> Reader:
    return lambda cursor: build(_read(cursor))


def _index(cursor: Cursor) -> Role:
    if cursor.op.generic:
        loop = cursor.generic().attributes.integer("dim")
    else:
        loop = cursor.integer()
        cursor.colon_type()
        cursor.finish()
        cursor.refuse_overrides("dim")
    if loop is None or "map" in cursor.attributes:
        raise Unreadable("it names no loop")
    return LoopIndex(cursor.op, loop, cursor.attributes.spell(frozenset({"dim"})), cursor.last)


OPS: dict[str, Reader] = {f"linalg.{name}": _reader(build) for name, build in _BUILDERS.items()}
OPS["linalg.index"] = _index
OPS["linalg.softmax"] = later.dense(writes=[1])
OPS["linalg.fill_rng_2d"] = later.dense(writes=[3])

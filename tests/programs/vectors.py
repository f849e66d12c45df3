"""Steps that read and write vectors, only where trying every lane shows that they stay adjacent."""

import itertools
import math
from typing import NamedTuple

from . import layouts
from .body import listed
from .buffers import allocate, digest, dim, fill, mix, noise
from .memrefs import Buffer, random_sizes, random_type


class Plan(NamedTuple):
    axes: list  # the buffer's axis for each axis of the vector
    shape: list
    starts: list  # a range for each axis of the buffer
    overhangs: bool
    asks_sizes: bool  # its loops end at `memref.dim`, not at constants


def _moved(index, axes, amounts):
    index = list(index)
    for axis, amount in zip(axes, amounts, strict=True):
        index[axis] += amount
    return index


def _targets(layout, plan):
    """The physical axis that each axis of the vector starts along, counted from the end."""
    first = [starts[0] for starts in plan.starts]
    origin, targets = layout.at(first), []
    for axis in plan.axes:
        pairs = zip(origin, layout.at(_moved(first, [axis], [1])), strict=True)
        targets.append(next((at for at, (a, b) in enumerate(pairs, -len(origin)) if a != b), None))
    return targets


def _stays_adjacent(layout, plan):
    """Each axis of the vector runs along one physical axis, and the last along the last."""
    targets = _targets(layout, plan)
    if None in targets or targets[-1] != -1 or len(set(targets)) < len(targets):
        return False
    return all(
        layout.at(_moved(start, plan.axes, lane)) == _moved(layout.at(start), targets, lane)
        for start in itertools.product(*plan.starts)
        for lane in itertools.product(*map(range, plan.shape))
    )


def _plan(rng, buffer, is_transfer):
    rank = len(buffer.sizes)
    axes = rng.sample(range(rank), rng.randint(1, min(rank, 2))) if is_transfer else [rank - 1]
    shape, overhangs = [rng.choice([2, 3, 4]) for _ in axes], is_transfer and rng.random() < 0.7
    widths = dict(zip(axes, shape, strict=True))
    stops = [size if overhangs else size - widths.get(axis, 1) + 1 for axis, size in enumerate(buffer.sizes)]
    if min(stops) < 1:
        return None
    if whole := rng.random() < 0.7:
        starts = [range(0, stop, widths.get(axis, 1)) for axis, stop in enumerate(stops)]
    else:
        starts = [range(at, at + 1) for at in map(rng.randrange, stops)]
    plan = Plan(axes, shape, starts, overhangs, asks_sizes=whole and overhangs and rng.random() < 0.6)
    trials = [plan]
    for axis, size in enumerate(buffer.type.shape):
        if plan.asks_sizes and size is None:  # then it must hold for any size; tiles repeat well before this
            longer = [*starts[:axis], range(0, 70, starts[axis].step), *starts[axis + 1 :]]
            trials.append(plan._replace(starts=longer))
    return plan if all(_stays_adjacent(buffer.type.layout, trial) for trial in trials) else None


def _planned(body, is_transfer):
    for buffer in body.buffers:
        if buffer.type.layout.text and (plan := _plan(body.rng, buffer, is_transfer)):
            return buffer, plan
    while True:
        sizes = random_sizes(body.rng, smallest=1)
        type_ = random_type(body.rng, sizes)
        if type_.layout.only_permutes and body.chance(0.8):
            continue  # these would win most draws
        if plan := _plan(body.rng, Buffer("", type_, sizes), is_transfer):
            fill(body, buffer := allocate(body, type_, sizes))
            return buffer, plan


def _vector_step(body, is_transfer, access):
    buffer, plan = _planned(body, is_transfer)
    if all(len(starts) == 1 for starts in plan.starts):
        access(body, buffer, plan, [body.constant(starts[0]) for starts in plan.starts])
    else:
        stops, steps = [starts.stop for starts in plan.starts], [starts.step for starts in plan.starts]
        affine = not is_transfer or body.chance()
        if plan.asks_sizes:
            stops, affine = (
                [dim(body, buffer, axis) for axis in range(len(stops))],
                affine and body.is_top_level,
            )
        with body.loops(stops, affine, steps) as (inner, index):
            access(inner, buffer, plan, index)
    digest(body, buffer)


def _vector_type(shape, element):
    return f"vector<{'x'.join(map(str, shape))}x{element}>"


def _exchange(body, vector, shape, element):
    """Hash each lane of `vector`, and give a new one."""
    type_ = _vector_type(shape, element)
    for lane in itertools.product(*map(range, shape)):
        mix(body, body.value(f"vector.extract {vector}[{listed(lane)}] : {element} from {type_}"), element)
    lanes = [noise(body, element) for _ in range(math.prod(shape))]
    return body.value(f"vector.from_elements {listed(lanes)} : {type_}")


def _load_and_store(body, buffer, plan, index):
    element, layout = buffer.type.element, buffer.type.layout
    # MLIR wants to see a unit stride in the type of a `vector.load`.
    stem = "vector." if layout.strides and body.chance(0.7) else "affine.vector_"
    place = f"{buffer}[{listed(index)}] : {buffer.type}, {_vector_type(plan.shape, element)}"
    new = _exchange(body, body.value(f"{stem}load {place}"), plan.shape, element)
    body.line(f"{stem}store {new}, {place}")


def _read_and_write(body, buffer, plan, index):
    element, rank = buffer.type.element, len(index)
    type_, attributes, mask = _vector_type(plan.shape, element), [], ""
    if not plan.overhangs and body.chance():
        attributes.append(f"in_bounds = [{listed('true' for _ in plan.axes)}]")
    if plan.axes != list(range(rank - len(plan.axes), rank)):
        attributes.append(f"permutation_map = {layouts.spell_map(rank, [f'd{axis}' for axis in plan.axes])}")
    if len(plan.shape) == 1 and body.chance(0.3):
        lanes = body.index(body.rng.randint(0, plan.shape[0]))
        mask = ", " + body.value(f"vector.create_mask {lanes} : {_vector_type(plan.shape, 'i1')}")
    place, rest = f"{buffer}[{listed(index)}]", mask + (f" {{{listed(attributes)}}}" if attributes else "")
    old = body.value(f"vector.transfer_read {place}, {noise(body, element)}{rest} : {buffer.type}, {type_}")
    new = _exchange(body, old, plan.shape, element)
    body.line(f"vector.transfer_write {new}, {place}{rest} : {type_}, {buffer.type}")


def load_and_store(body):
    _vector_step(body, False, _load_and_store)


def transfer(body):
    _vector_step(body, True, _read_and_write)


STEPS = [load_and_store, transfer, transfer]

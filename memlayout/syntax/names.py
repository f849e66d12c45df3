"""Connect each use of a name to the value that it means, and each op to its function."""

from __future__ import annotations

from collections.abc import Sequence

from .. import traits
from .ir import Block, Module, Op, Region, Use, Value
from .lexical import SPACE, SUFFIX
from .patterns import deferred

Scope = dict[str, Sequence[Value]]
Hidden = dict[str, Sequence[Value] | None]  # what names meant outside a region

_BINDING = deferred(rf"{SPACE}(?:=|loc\b)|(?:{SPACE},{SPACE}%{SUFFIX}){{0,64}}{SPACE}\){SPACE}(?:=|in\b)")


def resolve(module: Module, region: Region, scope: Scope, function: Op | None) -> None:
    """Resolve all uses inside `region`. `scope` comes back as it was given."""
    hidden: Hidden = {}
    repeats_a_name = False
    for name, values in _definitions(region):  # a use may come before its definition
        if name in hidden:
            repeats_a_name = True
        else:
            hidden[name], scope[name] = scope.get(name), values
    for block in region.blocks:
        if block.label:
            block.label.function = function
            scope.update(bound_by(block.label))
        for op in block.ops:
            op.function = op if traits.FUNCTION in op.traits else function
            if traits.ISOLATED_FROM_ABOVE in op.traits:
                for use in op.uses:
                    _bind(use)
                for body in op.regions:
                    resolve(module, body, bound_by(op), op)
            elif op.regions:
                shadowed: Hidden = {}
                for name, values in _resolve_header(module.text, op, scope).items():
                    shadowed[name], scope[name] = scope.get(name), values
                for body in op.regions:
                    resolve(module, body, scope, op.function)
                _restore(module, op.regions[0], scope, shadowed)
            else:
                _connect(op.uses, scope)
            if repeats_a_name:
                scope.update(op.result_groups)
    _restore(module, region, scope, hidden)


def bound_by(op: Op) -> Scope:
    return {use.name: [use.value] for use in op.uses if use.binds and use.value}


def _definitions(region: Region) -> list[tuple[str, Sequence[Value]]]:
    found: list[tuple[str, Sequence[Value]]] = []
    for block in region.blocks:
        if block.label:
            found += [(use.name, [_bind(use)]) for use in block.label.uses]
        for op in block.ops:
            if op.results:
                found += op.result_groups
    return found


def _restore(module: Module, left: Region, scope: Scope, hidden: Hidden) -> None:
    for name, values in hidden.items():
        if values is None:
            del scope[name]
        else:
            scope[name] = values
            if values[0].start > left.start and _may_come_first(values[0].op, left):
                module.shadowed.update(values)


def _may_come_first(later: Op, region: Region) -> bool:
    """Whether an op further down the text may dominate `region`: from another block, or in a graph region."""
    owner = later.parent
    is_ordered = owner is not None and (owner.is_function or traits.SSACFG_REGIONS in owner.traits)
    return not (is_ordered and _is_inside(region.op, later.block))


def _bind(use: Use) -> Value:
    use.value = Value(use.name, use.op, use.start, use.width, [])
    return use.value


def _connect(uses: Sequence[Use], scope: Scope) -> None:
    for use in uses:
        values = scope.get(use.name)
        if values and use.number < len(values):
            use.value = value = values[use.number]
            value.uses.append(use)


def _resolve_header(text: str, op: Op, scope: Scope) -> Scope:
    """Tell a custom op's operands from its region arguments: the latter are not yet defined."""
    arguments: Scope = {}
    for use in op.uses:
        known = scope.get(use.name)
        if use.name in arguments:
            _connect([use], arguments)
        elif op.generic or (known and known[0].start < op.start):
            _connect([use], scope)
        elif not known or _BINDING.match(text, use.end) or _runs_after(known[0].op, op):
            arguments[use.name] = [_bind(use)]
        elif _is_inside(op, known[0].op.block):
            # It is a use in a graph region, or if two ops were read as one. As both, it can only block.
            _connect([Use(op, use.name, use.number, use.start, use.width)], scope)
            arguments[use.name] = [_bind(use)]
        else:
            _connect([use], scope)
    return arguments


def _runs_after(later: Op, op: Op) -> bool:
    """Whether the results of `later`, which does not start before `op`, are certainly out of its reach."""
    owner = later.parent
    is_ordered = owner and owner.traits & {traits.ISOLATED_FROM_ABOVE, traits.SSACFG_REGIONS}
    return bool(is_ordered) and _is_inside(op, later.block)


def _is_inside(op: Op | None, block: Block) -> bool:
    while op and op.block is not block:
        op = op.parent
    return op is not None

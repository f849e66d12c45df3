"""Every way to branch or loop with values in hand. The values need a `name`, a `type` and `_replace`.

A choice runs `arm(body, number)` to get what each of its two arms gives, and takes arm `taken`.
A loop runs `trip(body, carried)` to get the next values. Both return the names of their results.
"""

from .body import Body, Value, declared, listed, renamed, typed, types_of


def parameters(body, values):
    return [value._replace(name=body.name()) for value in values]


def scf_if(body, types, arm, taken):
    return _if(body, "scf", body.condition(taken == 0), types, arm)


def affine_if(body, types, arm, taken):
    symbol = body.opaque(taken) if body.is_top_level else body.constant(taken)
    return _if(body, "affine", f"affine_set<()[s] : (s == 0)>()[{symbol}]", types, arm)


def _if(body, dialect, condition, types, arm):
    prefix, names = body.results(len(types))
    for number, header in enumerate([f"{prefix}{dialect}.if {condition} -> ({listed(types)})", "else"]):
        with body.region(header) as inner:
            inner.line(f"{dialect}.yield {typed(arm(inner, number))}")
    return names


def index_switch(body, types, arm, taken):
    prefix, names = body.results(len(types))
    body.line(f"{prefix}scf.index_switch {body.opaque(taken)} -> {listed(types)}")
    for number, header in enumerate(["case 0", "default"]):
        with body.region(header) as inner:
            inner.line(f"scf.yield {typed(arm(inner, number))}")
    return names


def _in_blocks(write):
    """Blocks need a function's own region, or that of an `scf.execute_region`."""

    def construct(body, subject, *arguments):
        if body.is_top_level and body.chance(0.7):
            return [value.name for value in write(body, subject, *arguments)]
        types = [getattr(item, "type", item) for item in subject]
        prefix, names = body.results(len(types))
        with body.region(f"{prefix}scf.execute_region -> ({listed(types)})") as inner:
            inner.line(f"scf.yield {typed(write(inner, subject, *arguments))}")
        return names

    return construct


@_in_blocks
def branch(body, _, arm, taken):
    # Arm 0 goes straight to the join, so that the branching op itself has operands.
    first, detour, join = arm(body, 0), body.label(), body.label()
    if body.chance():
        body.line(f"cf.cond_br {body.condition(taken == 0)}, {join}({typed(first)}), {detour}")
    else:
        flag = body.value(f"arith.index_cast {body.opaque(taken)} : index to i32")
        edge = f"{join}({typed(first)})"
        # LLVM's parser takes no `%r#1` among the default's operands.
        on_default = "#" not in edge and body.chance()
        cases = f"default: {edge}, 1: {detour}" if on_default else f"default: {detour}, 0: {edge}"
        body.line(f"cf.switch {flag} : i32, [{cases}, 7: {edge}]")
    body.block(detour)
    in_scope = list(body.buffers)
    body.line(f"cf.br {join}({typed(arm(body, 1))})")
    body.buffers = in_scope
    body.block(join, declared(joined := parameters(body, first)))
    return joined


def _initial(carried, values):
    return listed(f"{inside} = {outside}" for inside, outside in zip(carried, values, strict=True))


def counted_loop(body, values, trip, count):
    if body.chance():
        dialect, bounds = "affine", f"0 to {count}"
    else:
        dialect, bounds = "scf", f"{body.constant(0)} to {body.index(count)} step {body.constant(1)}"
    carried, (prefix, names) = parameters(body, values), body.results(len(values))
    header = f"{dialect}.for {body.name()} = {bounds} iter_args({_initial(carried, values)})"
    with body.region(f"{prefix}{header} -> ({types_of(values)})") as inner:
        inner.line(f"{dialect}.yield {typed(trip(inner, carried))}")
    return names


def count_down(body, counter):
    """Whether trips are left, and how many after this one."""
    more = body.value(f"arith.cmpi sgt, {counter}, {body.constant(0)} : index")
    return more, body.value(f"arith.subi {counter}, {body.constant(1)} : index")


def while_loop(body, values, trip, count):
    before, after, types = parameters(body, values), parameters(body, values), types_of(values)
    counter, left, (prefix, names) = body.name(), body.name(), body.results(len(values) + 1)
    # The counter changes sides, so that the two regions' arguments do not line up.
    header = f"scf.while ({counter} = {body.index(count)}, {_initial(before, values)})"
    with body.region(f"{prefix}{header} : (index, {types}) -> ({types}, index)") as inner:
        more, fewer = count_down(inner, counter)
        inner.line(f"scf.condition({more}) {listed(before)}, {fewer} : {types}, index")
    with body.region("do") as inner:
        inner.block("^bb0", f"{declared(after)}, {left}: index")
        inner.line(f"scf.yield {left}, {listed(trip(inner, after))} : index, {types}")
    return names[:-1]


@_in_blocks
def block_loop(body, values, trip, count):
    head, again, done = body.label(), body.label(), body.label()
    carried, results, counter = parameters(body, values), parameters(body, values), body.name()
    types = f"{types_of(values)}, index"
    body.line(f"cf.br {head}({listed(values)}, {body.index(count)} : {types})")
    body.block(head, f"{declared(carried)}, {counter}: index")
    more, fewer = count_down(body, counter)
    body.line(f"cf.cond_br {more}, {again}, {done}({typed(carried)})")
    body.block(again)
    in_scope = list(body.buffers)
    body.line(f"cf.br {head}({listed(trip(body, carried))}, {fewer} : {types})")
    body.buffers = in_scope
    body.block(done, declared(results))
    return results


CHOICES = [scf_if, affine_if, index_switch, branch, branch]
LOOPS = [counted_loop, counted_loop, while_loop, block_loop]


def call(body, symbol, arguments, results):
    """Call a function directly, as a value, or through another function that is handed that value."""
    signature = f"({types_of(arguments)}) -> ({types_of(results)})"
    prefix, names = body.results(len(results))
    if body.chance(0.6):
        body.line(f"{prefix}func.call @{symbol}({listed(arguments)}) : {signature}")
        return names
    callee = body.value(f"func.constant @{symbol} : {signature}")
    if body.chance():
        body.line(f"{prefix}func.call_indirect {callee}({listed(arguments)}) : {signature}")
        return names
    relay, inner = body.module.fresh("relay"), Body(body.module)
    function, passed = Value(inner.name(), signature), parameters(inner, arguments)
    inner_prefix, inner_names = inner.results(len(results))
    inner.line(f"{inner_prefix}func.call_indirect {function}({listed(passed)}) : {signature}")
    inner.line(f"return {typed(renamed(results, inner_names))}")
    body.module.define(f"private @{relay}({declared([function, *passed])}) -> ({types_of(results)})", inner)
    given = [function._replace(name=callee), *arguments]
    body.line(f"{prefix}func.call @{relay}({listed(given)}) : ({types_of(given)}) -> ({types_of(results)})")
    return names

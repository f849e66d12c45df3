"""Steps that send buffers through branches, loops and calls, so that their sizes must travel too."""

from . import control
from .body import Body, Value, declared, listed, renamed, typed, types_of
from .buffers import digest, keep, mix, pick, sibling


def select(body):
    first = pick(body)
    pair, taken = [first, sibling(body, first)], body.rng.randrange(2)
    name = body.value(f"arith.select {body.condition(taken == 0)}, {listed(pair)} : {first.type}")
    keep(body, pair[taken]._replace(name=name))


def choice(body):
    given, taken, arms = [pick(body) for _ in range(body.rng.randint(1, 2))], body.rng.randrange(2), {}

    def arm(inner, number):
        inner.wander()
        arms[number] = [sibling(inner, buffer) if inner.chance() else buffer for buffer in given]
        return arms[number]

    names = body.rng.choice(control.CHOICES)(body, [buffer.type for buffer in given], arm, taken)
    keep(body, *renamed(arms[taken], names))


def _swap(body, pair):
    digest(body, pair[0]._replace(sizes=None))
    body.wander()
    return pair[::-1]


def loop(body):
    first, count = pick(body), body.rng.randint(0, 3)
    pair = [first, sibling(body, first)]
    names = body.rng.choice(control.LOOPS)(body, pair, _swap, count)
    keep(body, *renamed(pair[::-1] if count % 2 else pair, names))


def _visibility(body, buffers):
    """A public signature gains sizes only on request (ML107)."""
    allowed = body.module.pass_sizes or not any(buffer.type.may_lose_sizes for buffer in buffers)
    return "" if allowed and body.chance() else "private "


def call(body):
    given = [pick(body) for _ in range(body.rng.randint(0, 3))]
    number, received = Value(body.index(7), "index"), control.parameters(body, given)
    callee = Body(body.module, received, body.depth + 1)
    callee.wander()
    callee.wander()
    digest(callee, pick(callee))
    returned = [pick(callee) for _ in range(body.rng.randint(0, 2))]
    # A scalar among the buffers shows whether positions shift correctly when sizes are added.
    inside, at = number._replace(name=callee.name()), body.rng.randint(0, len(given))
    given.insert(at, number)
    received.insert(at, inside)
    results = [*returned, inside] if body.chance() else returned
    callee.line(f"return {typed(results)}")
    symbol, visibility = body.module.fresh("kernel"), _visibility(body, callee.buffers)
    body.module.define(f"{visibility}@{symbol}({declared(received)}) -> ({types_of(results)})", callee)
    names = control.call(body, symbol, given, results)
    keep(body, *renamed(returned, names[: len(returned)]))
    for name in names[len(returned) :]:
        mix(body, name, "index")


def recursion(body):
    first, count = pick(body), body.rng.randint(0, 3)
    pair, symbol = [first, sibling(body, first)], body.module.fresh("descend")
    callee = Body(body.module, depth=body.depth + 1)
    received, counter = control.parameters(callee, pair), Value(callee.name(), "index")
    more, fewer = control.count_down(callee, counter)
    deeper, done = callee.label(), callee.label()
    callee.line(f"cf.cond_br {more}, {deeper}, {done}")
    callee.block(deeper)
    names = control.call(callee, symbol, [*_swap(callee, received), Value(fewer, "index")], pair)
    callee.line(f"return {typed(renamed(pair, names))}")
    callee.block(done)
    callee.line(f"return {typed(received)}")
    signature = f"({declared([*received, counter])}) -> ({types_of(pair)})"
    body.module.define(f"{_visibility(body, pair)}@{symbol}{signature}", callee)
    names = control.call(body, symbol, [*pair, Value(body.index(count), "index")], pair)
    keep(body, *renamed(pair[::-1] if count % 2 else pair, names))


STEPS = [select, choice, choice, loop, loop, call, call, call, recursion]

"""Programs that hand tuples around. LLVM cannot run tuples, so the generator works out the result itself."""

import random
from typing import NamedTuple

from . import control
from .body import Body, Module, Value, declared, listed, renamed, typed, types_of

TUPLE_OPS = ("test.make_tuple", "test.get_tuple_element")
_LEAVES = {"i64": None, "i32": "arith.extui", "i16": "arith.extui", "index": "arith.index_cast"}


class Tuple(NamedTuple):
    parts: tuple

    def __str__(self):
        return f"tuple<{listed(self.parts)}>"


class TupleProgram(NamedTuple):
    text: str
    result: int


def generate(seed, named_ops, opaque):
    """With `opaque`, unknown ops and declarations take and give tuples too, and the program cannot run."""
    return _Generator(random.Random(seed), named_ops, opaque).program()


class _Generator:
    def __init__(self, rng, named_ops, opaque):
        self.rng, self.named_ops, self.opaque = rng, named_ops, opaque
        self.module = Module(rng)

    def program(self):
        main = Body(self.module)
        types = [self.tuple_type(), *(self.any_type() for _ in range(self.rng.randint(0, 2)))]
        values = self.call(main, [self.new(main, type_) for type_ in types])
        for _ in range(self.rng.randint(0, 3)):
            values = self.carry(main, values)
        values = self.call(main, values)
        total, result = main.constant(1, "i64"), 1
        for leaf in (leaf for value in values for leaf in self.leaves(main, value)):
            cast = _LEAVES[leaf.type]
            wide = main.value(f"{cast} {leaf} : {leaf.type} to i64") if cast else leaf
            scaled = main.value(f"arith.muli {total}, {main.constant(1009, 'i64')} : i64")
            total, result = main.value(f"arith.addi {scaled}, {wide} : i64"), result * 1009 + leaf.holds
        main.line(f"return {total} : i64")
        self.module.define("@main() -> i64", main)
        self.module.definitions.append(
            "func.func private @opaque(%n: index) -> index {\n  return %n : index\n}"
        )
        self.rng.shuffle(self.module.definitions)
        return TupleProgram("\n".join([*self.module.definitions, ""]), (result + 2**63) % 2**64 - 2**63)

    def any_type(self, depth=0):
        return (
            self.tuple_type(depth)
            if depth < 3 and self.rng.random() < 0.4
            else self.rng.choice(list(_LEAVES))
        )

    def tuple_type(self, depth=0):
        return Tuple(tuple(self.any_type(depth + 1) for _ in range(self.rng.choice([0, 1, 2, 2, 3]))))

    def new(self, body, type_):
        if not isinstance(type_, Tuple):
            number = self.rng.randrange(1000)
            return Value(body.constant(number, type_), type_, number)
        return self.pack(body, [self.new(body, part) for part in type_.parts])

    def pack(self, body, parts):
        type_ = Tuple(tuple(part.type for part in parts))
        if self.named_ops:
            op = f'"{TUPLE_OPS[0]}"({listed(parts)}) : ({types_of(parts)}) -> {type_}'
        else:
            op = f"builtin.unrealized_conversion_cast {typed(parts)} to {type_}"
        return Value(body.value(op), type_, tuple(part.holds for part in parts))

    def unpack(self, body, whole):
        types = whole.type.parts
        if self.named_ops or not types:
            names = [
                body.value(f'"{TUPLE_OPS[1]}"({whole}) {{index = {at} : i32}} : ({whole.type}) -> {type_}')
                for at, type_ in enumerate(types)
            ]
        else:
            prefix, names = body.results(len(types))
            body.line(f"{prefix}builtin.unrealized_conversion_cast {typed([whole])} to {listed(types)}")
        return list(map(Value, names, types, whole.holds))

    def leaves(self, body, value):
        if not isinstance(value.type, Tuple):
            return [value]
        return [leaf for part in self.unpack(body, value) for leaf in self.leaves(body, part)]

    def carry(self, body, values):
        """Send the values through some construct, and give what comes out."""
        ways = [self.regroup]
        if body.depth < 3:
            ways += [self.call, self.call, self.choice, self.choice, self.loop]
        if self.opaque:
            ways += [self.unknown_op, self.declaration]
        return self.rng.choice(ways)(body, values)

    def regroup(self, body, values):
        first, *rest = self.rng.sample(values, len(values))
        if isinstance(first.type, Tuple) and first.type.parts:
            return [*rest, self.pack(body, self.unpack(body, first)[::-1])]
        return [self.pack(body, [first, *rest[:1]]), *rest]

    def call(self, body, values, reorder=True):
        callee, symbol = Body(self.module, depth=body.depth + 1), self.module.fresh("pass")
        received = control.parameters(callee, values)
        results = received
        if reorder:
            results = self.carry(callee, received) if body.chance(0.6) else received[::-1]
        callee.line(f"return {typed(results)}")
        visibility = self.rng.choice(["", "private "])
        self.module.define(f"{visibility}@{symbol}({declared(received)}) -> ({types_of(results)})", callee)
        return renamed(results, control.call(body, symbol, values, results))

    def choice(self, body, values):
        taken, arms = self.rng.randrange(2), {}

        def arm(inner, number):
            # Arm 0 uses every value. A tuple that is made and never used is not the rewriter's to delete.
            arms[number] = [self.new(inner, v.type) if number and body.chance() else v for v in values]
            if inner.chance(0.3):
                arms[number] = self.call(inner, arms[number], reorder=False)
            return arms[number]

        names = self.rng.choice(control.CHOICES)(body, [value.type for value in values], arm, taken)
        return renamed(arms[taken], names)

    def loop(self, body, values):
        """Each trip swaps the first value with a twin of the same type."""
        values, count = [self.new(body, values[0].type), *values], self.rng.randint(0, 3)

        def swap(_, carried):
            return [carried[1], carried[0], *carried[2:]]

        names = self.rng.choice(control.LOOPS)(body, values, swap, count)
        return renamed(swap(body, values) if count % 2 else values, names)

    def unknown_op(self, body, values):
        prefix, names = body.results(len(values))
        body.line(f'{prefix}"acme.relay"({listed(values)}) : ({types_of(values)}) -> ({types_of(values)})')
        return renamed(values, names)

    def declaration(self, body, values):
        symbol, types = self.module.fresh("external"), types_of(values)
        self.module.definitions.append(f"func.func private @{symbol}({types}) -> ({types})")
        return renamed(values, control.call(body, symbol, values, values))

"""Writes the ops of one region, and knows which buffers are in scope there."""

from collections import Counter
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

# Names that the rewriter likes too, so that its new names have to dodge them.
_STEMS = ["v", "c0", "c1", "i", "idx", "index", "dim", "size", "mask", "lanes", "in", "out", "cast"]


class Value(NamedTuple):
    name: str
    type: object
    holds: object = None  # at run time, where the generator follows that

    def __str__(self):
        return self.name


def renamed(values, names):
    return [value._replace(name=name) for value, name in zip(values, names, strict=True)]


def listed(items):
    return ", ".join(map(str, items))


def types_of(values):
    return listed(value.type for value in values)


def declared(values):
    return listed(f"{value}: {value.type}" for value in values)


def typed(values):
    return f"{listed(values)} : {types_of(values)}" if values else ""


class Module:
    def __init__(self, rng, steps=(), pass_sizes=False, constant_share=0.4):
        self.rng = rng
        self.steps = steps
        self.pass_sizes = pass_sizes
        self.constant_share = constant_share
        self.definitions = []
        self._counts = Counter()

    def fresh(self, stem):
        self._counts[stem] += 1
        return stem if self._counts[stem] == 1 else f"{stem}_{self._counts[stem] - 2}"

    def define(self, header, body):
        self.definitions.append("\n".join([f"func.func {header} {{", *body.lines, "}"]))


class Body:
    def __init__(self, module, buffers=(), depth=0, lines=None, indent=1):
        self.module = module
        self.buffers = list(buffers)  # all hold values, may be written, and outlive the function
        self.depth = depth  # of regions and calls together
        self.lines = [] if lines is None else lines
        self.indent = indent

    @property
    def rng(self):
        return self.module.rng

    @property
    def is_top_level(self):
        """Whether blocks may be added here, and every index is an affine symbol."""
        return self.indent == 1

    def chance(self, share=0.5):
        return self.rng.random() < share

    def name(self):
        return "%" + self.module.fresh(self.rng.choice(_STEMS))

    def line(self, text):
        self.lines.append("  " * self.indent + text)

    def value(self, op):
        self.line(f"{(name := self.name())} = {op}")
        return name

    def results(self, count):
        """The text before an op with `count` results, and their names."""
        if count == 0:
            return "", []
        if self.chance(0.3):
            names = [self.name() for _ in range(count)]
            return f"{listed(names)} = ", names
        name = self.name()
        return (f"{name} = ", [name]) if count == 1 else (f"{name}:{count} = ", _numbered(name, count))

    def constant(self, number, type_="index"):
        return self.value(f"arith.constant {number} : {type_}")

    def opaque(self, number):
        """An index that is known only at run time."""
        return self.value(f"func.call @opaque({self.constant(number)}) : (index) -> index")

    def index(self, number):
        return self.constant(number) if self.chance(self.module.constant_share) else self.opaque(number)

    def condition(self, holds):
        return self.value(f"arith.cmpi eq, {self.opaque(int(holds))}, {self.constant(1)} : index")

    def label(self):
        return "^" + self.module.fresh("bb")

    def block(self, label, arguments=""):
        self.lines.append("  " * (self.indent - 1) + (f"{label}({arguments}):" if arguments else f"{label}:"))

    @contextmanager
    def region(self, header):
        self.line(f"{header} {{")
        yield Body(self.module, self.buffers, self.depth + 1, self.lines, self.indent + 1)
        self.line("}")

    @contextmanager
    def loops(self, bounds, affine, steps=None):
        """A nest from zero to each bound, which is a number or a value."""
        steps = steps or [1] * len(bounds)
        names, body = [self.name() for _ in bounds], self
        with ExitStack() as stack:
            for name, bound, step in zip(names, bounds, steps, strict=True):
                if affine:
                    header = f"affine.for {name} = 0 to {bound} step {step}"
                else:
                    stop = body.constant(bound) if isinstance(bound, int) else bound
                    header = f"scf.for {name} = {body.constant(0)} to {stop} step {body.constant(step)}"
                body = stack.enter_context(body.region(header))
            yield body, names

    def wander(self):
        """Perhaps do something else here, so that every feature turns up inside every other."""
        if self.depth <= 2 and self.chance(0.4):
            self.rng.choice(self.module.steps)(self)


def _numbered(name, count):
    return [f"{name}#{at}" for at in range(count)]

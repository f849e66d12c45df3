"""Whole programs: a few random steps in `@main`, spelled with their layouts and without."""

import random
from typing import NamedTuple

from . import flow, linalg, memory, vectors, views
from .body import Body, Module
from .buffers import PRELUDE, digest, mix
from .memrefs import choose

NORMALIZABLE = [*memory.STEPS, *flow.STEPS, *views.STEPS, *vectors.STEPS, *linalg.STEPS]
FOLDABLE = [
    *memory.STEPS,
    *flow.STEPS,
    *[views.accessed_subview, views.escaping_subview, views.byte_view] * 4,
]


class Program(NamedTuple):
    text: str
    erased: str  # the oracle: layouts move elements, and never change what a program computes
    pass_sizes: bool  # whether its public functions need that option


def generate(seed, steps=NORMALIZABLE, constant_share=0.4):
    rng = random.Random(seed)
    module = Module(rng, steps, pass_sizes=rng.random() < 0.3, constant_share=constant_share)
    main = Body(module)
    for _ in range(rng.randint(2, 5)):
        rng.choice(steps)(main)
    for buffer in main.buffers:
        digest(main, buffer)
    main.line(f"return {mix(main, main.constant(0), 'index')} : i64")
    module.define("@main() -> i64", main)
    rng.shuffle(module.definitions)  # so that uses come before definitions too
    text = "\n".join([PRELUDE, *module.definitions, ""])
    return Program(_with_layouts(rng, text), choose(text, lambda _, erased: erased), module.pass_sizes)


def _with_layouts(rng, text):
    """One type may be spelled out here and be an alias there."""
    aliases, share = {}, rng.choice([0, 0.5, 1])

    def spell(type_, _):
        return aliases.setdefault(type_, f"!type{len(aliases)}") if rng.random() < share else type_

    text = choose(text, spell)
    return "".join(f"{alias} = {type_}\n" for type_, alias in aliases.items()) + text

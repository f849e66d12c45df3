"""Memref types that spell themselves twice, with and without the layout, so one text holds two programs."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from . import layouts

WIDTHS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "f32": 32, "f64": 64}
_BOTH = re.compile("«([^«|]*)[|]([^«»]*)»")


def both(laid_out, erased):
    return f"«{laid_out}|{erased}»"


def choose(text, spell):
    """Replace each two-fold type, innermost first, with `spell(laid_out, erased)`."""
    while _BOTH.search(text):
        text = _BOTH.sub(lambda found: spell(*found.groups()), text)
    return text


def spell(shape, element, layout=""):
    sizes = "".join(f"{'?' if size is None else size}x" for size in shape)
    return f"memref<{sizes}{element}{layout and ', '}{layout}>"


@dataclass(frozen=True)
class Memref:
    shape: tuple  # None is `?`
    element: object
    layout: layouts.Layout
    erased_layout: str = ""  # a subview has strides in the erased program too

    def __str__(self):
        return both(
            *(spell(self.shape, self.element, text) for text in (self.layout.text, self.erased_layout))
        )

    @property
    def may_lose_sizes(self):
        return None in self.shape and not self.layout.only_permutes


class Buffer(NamedTuple):
    name: str
    type: Memref
    sizes: tuple | None  # at run time; None where they differ from one trip or call to the next

    def __str__(self):
        return self.name


def random_sizes(rng, smallest=0):
    rank = rng.choice([1, 2, 2, 3])
    largest = {1: 13, 2: 8, 3: 5}[rank]
    return tuple(smallest if rng.random() < 0.04 else rng.randint(1, largest) for _ in range(rank))


def random_shape(rng, sizes, layout):
    share = rng.choice([0, 0.5, 1])
    return tuple(None if at in layout.free and rng.random() < share else n for at, n in enumerate(sizes))


def random_type(rng, sizes, element=None, layout=None):
    layout = layout or layouts.any_layout(rng, sizes)
    return Memref(random_shape(rng, sizes, layout), element or rng.choice(list(WIDTHS)), layout)


def other_sizes(rng, type_):
    pairs = zip(type_.shape, type_.layout.limits, strict=True)
    return tuple(rng.randint(0, limit) if size is None else size for size, limit in pairs)

"""Steps with linalg ops. Each loop needs an operand that is plain or only permuted (ML109)."""

from . import layouts
from .body import Value, declared, listed, typed
from .buffers import create, digest, has_elements, keep, noise, pick


def fill_with_linalg(body, buffer=None):
    buffer = buffer or pick(body)
    element = buffer.type.element
    body.line(f"linalg.fill ins({noise(body, element)} : {element}) outs({typed([buffer])})")
    digest(body, buffer)


def _operand(body, lengths, loops, element, gives_lengths):
    sizes = tuple(lengths[loop] for loop in loops)
    layout = (layouts.permuted if gives_lengths else layouts.any_layout)(body.rng, sizes)
    # Linalg would take a loop's length from an axis that is padded in place.
    return create(body, sizes, element, layouts.plain(sizes) if layout.pads_in_place else layout)


def _suits_generic(buffer):
    return has_elements(buffer) and buffer.type.element[0] == "i" and not buffer.type.layout.pads_in_place


def named(body):
    name, indexed = body.rng.choice(
        [
            ("matmul", ["ik", "kj", "ij"]),
            ("matmul", ["ik", "kj", "ij"]),
            ("batch_matmul", ["bik", "bkj", "bij"]),
            ("matvec", ["ik", "k", "i"]),
            ("sub", ["ij", "ij", "ij"]),
        ]
    )
    # Square operands matter: a transposed one still verifies if only its type is changed.
    lengths = dict.fromkeys("bijk", 3) if body.chance(0.3) else {n: body.rng.randint(1, 5) for n in "bijk"}
    element = body.rng.choice(["i32", "i64", "f32"])
    unrestricted = body.rng.choice([1, 2] if name == "matvec" else [0, 1, 2])
    *inputs, output = (
        _operand(body, lengths, loops, element, at != unrestricted) for at, loops in enumerate(indexed)
    )
    body.line(f"linalg.{name} ins({typed(inputs)}) outs({typed([output])})")
    keep(body, output)


def generic(body):
    rng, source = body.rng, pick(body, _suits_generic)
    element, rank = source.type.element, len(source.sizes)
    indexed = [range(rank), rng.sample(range(rank), rank), rng.sample(range(rank), rng.randint(1, rank))]
    other = _operand(body, source.sizes, indexed[1], element, gives_lengths=True)
    output = _operand(body, source.sizes, indexed[2], element, gives_lengths=False)
    maps = listed(layouts.spell_map(rank, [f"d{loop}" for loop in loops]) for loops in indexed)
    kinds = listed('"parallel"' if loop in indexed[2] else '"reduction"' for loop in range(rank))
    header = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    with body.region(f"{header} ins({typed([source, other])}) outs({typed([output])})") as inner:
        first, second, total = arguments = [Value(inner.name(), element) for _ in range(3)]
        inner.block("^bb0", declared(arguments))
        term = inner.value(f"arith.subi {first}, {second} : {element}")
        if body.chance():
            position = inner.value(f"linalg.index {rng.randrange(rank)} : index")
            position = inner.value(f"arith.index_cast {position} : index to {element}")
            term = inner.value(f"arith.xori {term}, {position} : {element}")
        inner.line(f"linalg.yield {inner.value(f'arith.addi {total}, {term} : {element}')} : {element}")
    keep(body, output)


STEPS = [fill_with_linalg, named, generic]

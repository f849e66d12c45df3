"""Making buffers, filling them, and mixing what they hold into the program's hash."""

from .body import listed
from .memrefs import WIDTHS, Buffer, other_sizes, random_sizes, random_type

# Each step of the hash is one-to-one in the value and does not commute, so every element and the order count.
PRELUDE = """\
memref.global "private" @hash : memref<i64> = dense<1>
func.func private @mix(%value: i64) -> i64 {
  %cell = memref.get_global @hash : memref<i64>
  %old = memref.load %cell[] : memref<i64>
  %factor = arith.constant 6364136223846793005 : i64
  %half = arith.constant 32 : i64
  %sum = arith.addi %old, %value : i64
  %product = arith.muli %sum, %factor : i64
  %high = arith.shrui %product, %half : i64
  %new = arith.xori %product, %high : i64
  memref.store %new, %cell[] : memref<i64>
  return %new : i64
}
func.func private @opaque(%n: index) -> index {
  return %n : index
}"""


def mix(body, value, type_):
    if type_ == "index":
        value = body.value(f"arith.index_cast {value} : index to i64")
    else:
        bits = f"i{WIDTHS[type_]}"
        if type_ != bits:
            value = body.value(f"arith.bitcast {value} : {type_} to {bits}")
        if bits != "i64":
            value = body.value(f"arith.extui {value} : {bits} to i64")
    return body.value(f"func.call @mix({value}) : (i64) -> i64")


def noise(body, element):
    """A new value each time that it runs. Floats are small whole numbers, far from NaN."""
    value = mix(body, body.constant(1, "i64"), "i64")
    if element[0] == "f":
        return body.value(f"arith.sitofp {body.value(f'arith.trunci {value} : i64 to i8')} : i8 to {element}")
    return value if element == "i64" else body.value(f"arith.trunci {value} : i64 to {element}")


def dim(body, buffer, axis):
    return body.value(f"memref.dim {buffer}, {body.constant(axis)} : {buffer.type}")


def elements(body, buffer, ask=True):
    """Loops over a whole buffer, and the dialect of their accesses. `ask` allows `memref.dim`."""
    affine = body.chance() and (body.is_top_level or buffer.sizes is not None)
    if affine and not body.is_top_level:
        bounds = buffer.sizes
    elif buffer.sizes is None or (ask and body.chance()):
        bounds = [dim(body, buffer, axis) for axis in range(len(buffer.type.shape))]
    else:
        bounds = [body.opaque(size) if body.chance(0.2) else size for size in buffer.sizes]
    return body.loops(bounds, affine), "affine" if affine and body.chance(0.8) else "memref"


def fill(body, buffer):
    loops, dialect = elements(body, buffer)
    with loops as (inner, index):
        value = noise(inner, buffer.type.element)
        inner.line(f"{dialect}.store {value}, {buffer}[{listed(index)}] : {buffer.type}")


def digest(body, buffer, ask=True):
    loops, dialect = elements(body, buffer, ask)
    with loops as (inner, index):
        value = inner.value(f"{dialect}.load {buffer}[{listed(index)}] : {buffer.type}")
        mix(inner, value, buffer.type.element)


def allocate(body, type_, sizes, op="alloc"):
    operands = [body.index(size) for size, static in zip(sizes, type_.shape, strict=True) if static is None]
    alignment = " {alignment = 64 : i64}" if body.chance(0.2) else ""
    return Buffer(body.value(f"memref.{op}({listed(operands)}){alignment} : {type_}"), type_, sizes)


def create(body, sizes=None, element=None, layout=None, op="alloc"):
    sizes = sizes or random_sizes(body.rng)
    buffer = allocate(body, random_type(body.rng, sizes, element, layout), sizes, op)
    fill(body, buffer)
    return buffer


def sibling(body, buffer):
    """Another buffer of the same type, with other run-time sizes."""
    other = allocate(body, buffer.type, other_sizes(body.rng, buffer.type))
    fill(body, other)
    return other


def pick(body, fits=lambda _: True):
    """A buffer in scope that fits, or else a new one."""
    candidates = list(filter(fits, body.buffers))
    if candidates and body.chance(0.85):
        return body.rng.choice(candidates)
    while True:
        sizes = random_sizes(body.rng)
        if fits(Buffer("", type_ := random_type(body.rng, sizes), sizes)):
            fill(body, buffer := allocate(body, type_, sizes))
            body.buffers.append(buffer)
            return buffer


def keep(body, *buffers):
    for buffer in buffers:
        digest(body, buffer)
        body.buffers.append(buffer)


def has_elements(buffer):
    return 0 not in buffer.sizes

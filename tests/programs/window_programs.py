"""Programs that make views of views, pass them through calls, loops and branches, and use them in every way.

LLVM runs them as they are, so the input itself is the oracle.
"""

import random
from dataclasses import replace
from itertools import product

from .windows import (
    MAKERS,
    PRELUDE,
    Code,
    Style,
    allocate,
    cast_to,
    collapse,
    expand,
    loosen,
    of_sizes,
    parameter,
    plain_cast,
    reshape,
    subview,
    tighten,
    transpose,
)


def _some(code):
    return code.rng.choice(code.windows[-4:])


def _derive(code, window):
    for _ in range(code.rng.randint(1, 3)):
        window = code.rng.choice(code.style.makers)(code, window)
    return window


def derive(code):
    code.windows.append(_derive(code, _some(code)))


# Uses


def digest(code, window=None):
    with code.each_element(window or _some(code)) as (element, dialect):
        code.mix(code.value(f"{dialect}.load {element}"), code.element)


def update(code, is_atomic=False):
    with code.each_element(_some(code), may_be_affine=not is_atomic) as (element, dialect):
        new = code.stir(code.value(f"{dialect}.load {element}"))
        if is_atomic:
            subscript, type_ = element.split(" : ")
            code.value(f"memref.atomic_rmw addi {new}, {subscript} : (i64, {type_}) -> i64")
        else:
            code.line(f"{dialect}.store {new}, {element}")


def atomic_update(code):
    update(code, is_atomic=code.element == "i64")


def metadata(code):
    window = _some(code)
    if 1 not in window.sizes:  # the stride of a unit axis means nothing
        count, results = 1 + 2 * len(window.sizes), code.name()
        code.line(
            f"{results}:{count + 1} = memref.extract_strided_metadata {window.typed} -> "
            f"memref<{code.element}>{', index' * count}"
        )
        for position in range(count):
            code.mix(f"{results}#{position + 1}", "index")


def copy(code):
    window = _some(code)
    source, target = code.rng.sample([window, of_sizes(code, window.sizes)], 2)
    code.line(f"memref.copy {source.name}, {target.name} : {source.type} to {target.type}")
    digest(code, target)


def linalg(code):
    out, rng, element = _some(code), code.rng, code.element
    rank = len(out.sizes)
    dims = ", ".join(f"d{axis}" for axis in range(rank))
    same, parallel = f"affine_map<({dims}) -> ({dims})>", ", ".join(['"parallel"'] * rank)
    index = f"linalg.index {rank - 1} : index" if rank else "arith.constant 5 : index"
    body = f"""%i = {index}
      %k = affine.apply affine_map<()[s] -> (s * 3 + 1)>()[%i]
      %w = arith.index_cast %k : index to {element}
      %p = arith.muli %a, %w : {element}
      %s = arith.subi %p, %b : {element}
      linalg.yield %s : {element}"""
    kinds = [
        ("linalg.sub", [out.sizes] * 2, ""),
        ("linalg.copy", [out.sizes], ""),
        ("linalg.map { arith.xori }", [out.sizes] * 2, ""),
        ("linalg.reduce { arith.subi }", [(*out.sizes, 2)], f"dimensions = [{rank}]"),
        (
            f"linalg.generic {{indexing_maps = [{same}, {same}], iterator_types = [{parallel}]}}",
            [out.sizes],
            f"{{\n  ^bb0(%a: {element}, %b: {element}):\n      {body}\n  }}",
        ),
        *[("linalg.broadcast", [out.sizes[1:]], "dimensions = [0]")] * (rank > 0),
    ]
    if rank == 2:
        rows, columns = out.sizes
        kinds += [
            ("linalg.matmul", [(rows, 3), (3, columns)], ""),
            ("linalg.transpose", [(columns, rows)], "permutation = [1, 0]"),
            ("linalg.conv_2d", [(rows + 1, columns + 2), (2, 3)], ""),
        ]
    if element == "i1":  # memlayout leaves the arithmetic of named ops on single bits
        kinds = [kind for kind in kinds if kind[0] not in ("linalg.sub", "linalg.matmul", "linalg.conv_2d")]
    if rng.random() < 0.15:
        code.line(f"linalg.fill ins({code.constant(77)} : {element}) outs({out.typed})")
    elif rank < 4:
        head, shapes, tail = rng.choice(kinds)
        inputs = [
            cast_to(code, one := of_sizes(code, sizes), replace(one, shape=_alike(head, sizes, out)))
            for sizes in shapes
        ]
        names, types = (", ".join(getattr(one, field) for one in inputs) for field in ("name", "type"))
        code.line(f"{head} ins({names} : {types}) outs({out.typed}) {tail}")
    digest(code, out)


def _alike(head, sizes, out):
    """Some named ops want the same static sizes on their inputs and their output."""
    if head == "linalg.transpose":
        return out.shape[::-1]
    if sizes == out.sizes:
        return out.shape
    if sizes[:-1] == out.sizes:
        return (*out.shape, sizes[-1])
    if sizes == out.sizes[1:]:
        return out.shape[1:]
    return sizes


def vector(code):
    window, rng, element = _some(code), code.rng, code.element
    rank = len(window.sizes)
    if not rank:
        return
    count = rng.randint(1, min(2, rank))
    is_plain = window.strides[-1] == count == 1 and rng.random() < 0.5  # LLVM lowers no wider vector.load
    axes = range(rank - count, rank) if is_plain or rng.random() < 0.7 else rng.sample(range(rank), count)
    start = [rng.randrange(size) for size in window.sizes]
    # LLVM packs narrow lanes at a unit stride unless they are masked, and its folders drop masks and casts.
    would_pack = element != "i64" and code.before_casts.get(window.name, window).strides[-1] == 1
    fits = is_plain or would_pack or rng.random() < 0.5
    lanes = [rng.randint(1, window.sizes[axis] - start[axis] if fits else 4) for axis in axes]
    shape = "x".join(map(str, lanes))
    type_, at = f"vector<{shape}x{element}>", f"{window.name}[{', '.join(map(code.index, start))}]"
    mask = ""
    if list(axes) == list(range(rank - count, rank)) and rng.random() < 0.3 and not would_pack:
        mask = ", " + code.value(
            f"vector.create_mask {', '.join(code.index(rng.randint(0, n)) for n in lanes)} : "
            f"vector<{shape}xi1>"
        )
    results = ", ".join(f"d{axis}" for axis in axes)
    flags, dims = ", ".join([str(fits).lower()] * count), ", ".join(f"d{axis}" for axis in range(rank))
    traits = f"{{in_bounds = [{flags}], permutation_map = affine_map<({dims}) -> ({results})>}}"
    padding = code.constant(901)
    read = f"vector.load {at}" if is_plain else f"vector.transfer_read {at}, {padding}{mask} {traits}"
    if is_plain and mask:
        others = code.value(f"vector.broadcast {padding} : {element} to {type_}")
        types = f"{window.type}, vector<{shape}xi1>, {type_}"
        value = code.value(f"vector.maskedload {at}{mask}, {others} : {types} into {type_}")
    else:
        value = code.value(f"{read} : {window.type}, {type_}")
    for lane in product(*map(range, lanes)):
        code.mix(code.value(f"vector.extract {value}{list(lane)} : {element} from {type_}"), element)
    if not (window.may_overlap or would_pack):  # a load of one element is undefined after a packed store
        bits = code.value(f"vector.broadcast {code.constant(5)} : {element} to {type_}")
        flipped = code.value(f"arith.xori {value}, {bits} : {type_}")
        if not is_plain:
            code.line(f"vector.transfer_write {flipped}, {at}{mask} {traits} : {type_}, {window.type}")
        elif mask:
            code.line(f"vector.maskedstore {at}{mask}, {flipped} : {types}")
        else:
            code.line(f"vector.store {flipped}, {at} : {window.type}, {type_}")


# Where sources meet


def _meeting_of_plain_buffers(code, first, count):
    def whole():
        if len(first.sizes) == 1 and first.sizes[0] % 2 == 0 and code.rng.random() < 0.5:
            return collapse(code, allocate(code, [first.sizes[0] // 2, 2]))
        return allocate(code, first.sizes)

    sources = [first if first.is_plain and code.rng.random() < 0.5 else whole() for _ in range(count)]
    shape = first.sizes if code.rng.random() < 0.7 else (None,) * len(first.sizes)
    sources = [plain_cast(code, one, shape) for one in sources]
    return sources, replace(sources[0], memory=min(one.memory for one in sources))


def _meeting(code, count=2):
    """Views of one type, and the view that any of them may become."""
    first = _some(code)
    if plain_cast in code.style.makers and code.rng.random() < 0.35:
        return _meeting_of_plain_buffers(code, first, count)
    sources = [
        first,
        *(first if code.rng.random() < 0.15 else of_sizes(code, first.sizes) for _ in range(count - 1)),
    ]
    keeps = code.rng.random() < 0.5

    def common(items):
        return items[0] if keeps and len(set(items)) == 1 else None

    like = replace(
        first,
        shape=first.sizes if code.rng.random() < 0.6 else (None,) * len(first.sizes),
        strides=tuple(map(common, zip(*(one.strides for one in sources), strict=True))),
        offset=common([one.offset for one in sources]),
        is_plain=False,
        true_strides=first.true_strides if len({one.true_strides for one in sources}) == 1 else None,
        memory=min(one.memory for one in sources),
    )
    return [cast_to(code, one, like) for one in sources], like


def _condition(code):
    return code.value(f"arith.cmpi eq, {code.index(code.rng.randint(0, 1))}, {code.index(1)} : index")


def _steps(code, most):
    for _ in range(code.rng.randint(1, most)):
        code.rng.choice(code.style.steps if code.depth < 2 else code.style.uses)(code)


def branch(code, meeting=_meeting):
    (first, second), like = meeting(code)
    condition, name, kind = (
        _condition(code),
        code.name(),
        code.rng.randrange(2 if code.style.is_structured else 3),
    )
    if kind == 0:
        code.line(f"{name} = arith.select {condition}, {first.name}, {second.typed}")
    elif kind == 1:
        with code.region(
            f"{name} = scf.if {condition} -> {like.type} {{", f"}} else {{\n  scf.yield {second.typed}\n  }}"
        ):
            _steps(code, 1)
            code.line(f"scf.yield {first.typed}")
    else:
        with code.region(f"{name} = scf.execute_region -> {like.type} {{"):
            joined = replace(like, name=code.name())
            code.line(f"cf.cond_br {condition}, ^end({first.typed}), ^end({second.typed})")
            code.line(f"^end({joined.name}: {like.type}):")
            digest(code, joined)
            code.line(f"scf.yield {joined.typed}")
    code.windows.append(replace(like, name=name))


def guarded_cast(code):
    """A fast path for other sizes, which is not taken. What its cast promises is false outside it."""
    window = _some(code)
    if None not in window.shape:
        return
    sizes = tuple(
        static or code.rng.randint(1, size + 1)
        for size, static in zip(window.sizes, window.shape, strict=True)
    )
    axes = [code.value(f"arith.constant {axis} : index") for axis in range(len(sizes))]
    fits = code.value("arith.constant true")
    for axis, size in zip(axes, sizes, strict=True):
        actual = code.value(f"memref.dim {window.name}, {axis} : {window.type}")
        is_equal = code.value(f"arith.cmpi eq, {actual}, {code.index(size)} : index")
        fits = code.value(f"arith.andi {fits}, {is_equal} : i1")
    with code.region(f"scf.if {fits} {{"):
        promised = replace(
            window, sizes=sizes, true_strides=window.true_strides if sizes == window.sizes else None
        )
        code.windows = [cast_to(code, promised, replace(promised, shape=sizes))]
        _steps(code, 2)
    digest(code, window)


def loop(code, meeting=_meeting):
    """Two views change places in each round."""
    (first, second), like = meeting(code)
    name, one, other = code.name(), replace(like, name=code.name()), replace(like, name=code.name())
    dialect = code.rng.choice(["scf", "affine"])
    bounds = "{} to {} step {}".format(*map(code.index, (0, 3, 1))) if dialect == "scf" else "0 to 3"
    carried, types = f"{one.name} = {first.name}, {other.name} = {second.name}", f"{like.type}, {like.type}"
    with code.region(
        f"{name}:2 = {dialect}.for {code.name()} = {bounds} iter_args({carried}) -> ({types}) {{"
    ):
        code.windows = [one, other]
        _steps(code, 2)
        code.line(f"{dialect}.yield {other.name}, {one.name} : {types}")
    code.windows += [replace(like, name=f"{name}#{position}") for position in (0, 1)]


def _meeting_on_one_base(code):
    source = _some(code)
    sizes = [code.rng.randint(1, size) for size in source.sizes]
    if not sizes:
        return [source, source], source
    sources = [subview(code, source, sizes, []) for _ in range(2)]
    like = replace(
        sources[0], shape=tuple(sizes), strides=(None,) * len(sizes), offset=None, true_strides=None
    )
    return [cast_to(code, one, like) for one in sources], like


def branch_on_one_base(code):
    branch(code, _meeting_on_one_base)


def loop_on_one_base(code):
    loop(code, _meeting_on_one_base)


def _define(code, like):
    body = Code(code.rng, code.style, code.functions, code.depth + 1)
    body.windows.append(window := replace(like, name=body.name()))
    code.functions.append("")
    return body, window, len(code.functions) - 1


def call(code):
    sources, like = _meeting(code, code.rng.randint(1, 3))
    body, window, number = _define(code, like)
    _steps(body, 3)
    result = _derive(body, window)
    visibility = code.rng.choice(code.style.visibilities)
    head = f"func.func {visibility} @f{number}({parameter(code, window)}) -> {result.type} {{"
    code.functions[number] = "\n".join([head, *body.lines, f"  return {result.typed}\n}}"])
    signature = f"({like.type}) -> {result.type}"
    for source in sources:
        if code.rng.random() < 0.15 and not code.style.is_structured:
            callee = f"func.call_indirect {code.value(f'func.constant @f{number} : {signature}')}"
        else:
            callee = f"func.call @f{number}"
        code.windows.append(code.made(result, f"{callee}({source.name}) : {signature}"))


def kernel(code):
    """A function with no result, as EmitC needs it."""
    sources, like = _meeting(code, code.rng.randint(1, 3))
    body, window, number = _define(code, like)
    _steps(body, 3)
    update(body)
    head = f"func.func private @f{number}({parameter(code, window)}) {{"
    code.functions[number] = "\n".join([head, *body.lines, "  return\n}"])
    for source in sources:
        code.line(f"func.call @f{number}({source.name}) : ({like.type}) -> ()")


def recursion(code):
    """A function that calls itself on its window without the first row, transposed or not."""
    source = _some(code)
    rank = len(source.sizes)
    if not rank:
        return
    like = replace(source, shape=(None,) * rank, strides=(None,) * rank, offset=None, is_plain=False)
    body, window, number = _define(code, like)
    digest(body, window)
    axes = [body.value(f"arith.constant {axis} : index") for axis in range(rank)]
    sizes = [body.value(f"memref.dim {window.name}, {axis} : {like.type}") for axis in axes]
    sizes[0] = body.value(f"affine.apply affine_map<()[n] -> (n - 1)>()[{sizes[0]}]")
    with body.region(f"scf.if {body.value(f'arith.cmpi sgt, {sizes[0]}, {axes[0]} : index')} {{"):
        lists = f"{[1] + [0] * (rank - 1)} [{', '.join(sizes)}] {[1] * rank}"
        rest = body.value(f"memref.subview {window.name}{lists} : {like.type} to {like.type}")
        if rank == 2 and code.rng.random() < 0.5:
            rest = body.value(f"memref.transpose {rest} (i, j) -> (j, i) : {like.type} to {like.type}")
        body.line(f"func.call @f{number}({rest}) : ({like.type}) -> ()")
    code.functions[number] = "\n".join(
        [f"func.func private @f{number}({window.name}: {like.type}) {{", *body.lines, "  return\n}"]
    )
    code.line(f"func.call @f{number}({cast_to(code, source, like).name}) : ({like.type}) -> ()")


USES = (derive, derive, digest, update, atomic_update, metadata, copy, linalg, linalg, vector, vector)
STEPS = (*USES, derive, guarded_cast, guarded_cast, branch, branch, loop, call, call, call, recursion)
EVERYTHING = Style(USES, STEPS, tuple(MAKERS))
# For the options that also change plain buffers.
PLAIN_MAKERS = (expand, collapse, plain_cast, plain_cast, reshape)
WITH_ALIASES = Style(
    USES,
    (*STEPS, kernel, branch_on_one_base, loop_on_one_base),
    (*MAKERS, *PLAIN_MAKERS),
    storages=("alloc", "alloc", "alloc", "alloca", "global", "bytes"),
)
# What bufferization and outlining give.
ORDINARY_USES = (derive, derive, digest, update, copy, linalg)
ORDINARY = replace(
    WITH_ALIASES,
    uses=ORDINARY_USES,
    steps=(*ORDINARY_USES, kernel, kernel, kernel, call, branch, loop),
    makers=(*[subview] * 4, transpose, loosen, tighten, *PLAIN_MAKERS),
    static_share=1,
    is_structured=True,
)
# What C can express: no result is a view, and only the views of one buffer meet in a branch or a loop.
FOR_C = replace(
    ORDINARY, steps=(*ORDINARY_USES, kernel, kernel, kernel, branch_on_one_base, loop_on_one_base)
)


def varied(style, rng):
    """The same, perhaps with run-time sizes or with elements of less than a byte."""
    style = replace(style, static_share=rng.choice([0.7, 1]))
    if rng.random() < 0.15:
        return replace(style, element=rng.choice(["i1", "i4"]), storages=("alloc", "alloca"))
    return style


def generate(seed, with_public=False, style=EVERYTHING):
    rng, functions = random.Random(seed), []
    if with_public:
        style = replace(style, visibilities=("private", ""))
    main = Code(rng, style, functions)
    main.windows.append(subview(main, allocate(main, [rng.randint(2, 6) for _ in range(rng.randint(1, 3))])))
    derive(main)
    _steps(main, 6)
    for window in [window for window in main.windows if window.is_plain]:
        digest(main, window)
    main.line(f"return {main.mix(main.value('arith.constant 0 : i64'))} : i64")
    functions.append("\n".join(["func.func @main() -> i64 {", *main.lines, "}"]))
    rng.shuffle(functions)
    if style.is_structured:  # C wants a global above its uses
        functions.sort(key=lambda definition: not definition.startswith("memref.global"))
    return "\n".join([PRELUDE, *functions, ""])

"""One linalg op on operands with random tilings: whole or partial, of several levels, static or not."""

import random

from .windows import PRELUDE

_INDEXED = """{
^bb0(%a: i64, %b: i64, %c: i64):
  %i = linalg.index 0 : index
  %k = linalg.index 2 : index
  %n = affine.apply affine_map<()[i, k] -> (i * 7 + k)>()[%i, %k]
  %w = arith.index_cast %n : index to i64
  %three = arith.constant 3 : i64
  %p = arith.muli %c, %three : i64
  %q = arith.muli %a, %w : i64
  %r = arith.xori %q, %b : i64
  %s = arith.addi %p, %r : i64
  linalg.yield %s : i64
}"""


def _generic(operands, kinds):
    maps = ", ".join(f"affine_map<(i, j, k) -> ({', '.join(axes)})>" for axes in operands)
    iterators = ", ".join('"reduction"' if kind == "r" else '"parallel"' for kind in kinds)
    return f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}", operands, _INDEXED


# What stands before the operands, each operand's loops, and what stands after. `x` is as long as `i` and `k`.
OPS = [
    ("linalg.matmul", ["ik", "kj", "ij"], ""),
    ("linalg.batch_matmul", ["lik", "lkj", "lij"], ""),
    ("linalg.matvec", ["ik", "k", "i"], ""),
    ("linalg.dot", ["k", "k", ""], ""),
    ("linalg.sub", ["ij", "ij", "ij"], ""),
    ("linalg.copy", ["ijk", "ijk"], ""),
    ("memref.copy", ["ij", "ij"], ""),
    ("linalg.transpose", ["ijk", "kij"], "permutation = [2, 0, 1]"),
    ("linalg.broadcast", ["j", "ijk"], "dimensions = [0, 2]"),
    ("linalg.reduce { arith.subi }", ["ijk", "j"], "dimensions = [0, 2]"),
    (
        "linalg.map",
        ["ij", "ij"],
        "(%a: i64, %b: i64) {\n%s = arith.subi %a, %b : i64\nlinalg.yield %s : i64\n}",
    ),
    ("linalg.conv_1d_nwc_wcf", ["lxj", "kjm", "lim"], ""),
    _generic(["kij", "jk", "i"], "prr"),  # its sum depends on the order of both reductions
    _generic(["ik", "kj", "ji"], "ppr"),
    _generic(["kji", "j", "ijk"], "ppp"),
]


def _layout(rng, loops):
    outer, inner = [], []
    for loop in loops:
        kind, size = rng.random(), rng.choice([2, 2, 4, 4, 3])
        if kind < 0.4:
            outer.append(loop)
        elif kind < 0.85:
            outer.append(f"{loop} floordiv {size}")
            inner.append(f"{loop} mod {size}")
        else:
            outer.append(f"{loop} floordiv 4")
            inner += [
                rng.choice([f"({loop} mod 4) floordiv 2", f"({loop} floordiv 2) mod 2"]),
                f"{loop} mod 2",
            ]
    for results in (outer, inner, inner):
        rng.shuffle(results if rng.random() < 0.4 else [])
    return (
        f", affine_map<({', '.join(loops)}) -> ({', '.join(outer + inner)})>"
        if loops and rng.random() < 0.8
        else ""
    )


def generate(seed):
    """The program with its layouts, and without."""
    rng = random.Random(seed)
    head, operands, tail = rng.choice(OPS)
    sizes = {loop: rng.choice([4, 8, 12, 12, 12, 4, 1, 5]) for loop in "ijklm"}
    sizes["x"] = sizes["i"] + sizes["k"] - 1
    dynamic = {loop for loop in "ijlm" if rng.random() < 0.1}
    same = _layout(rng, operands[0]) if len(set(operands)) == 1 and rng.random() < 0.3 else None
    layouts = [same or _layout(rng, loops) for loops in operands]

    def program(layouts):
        types = [
            f"memref<{''.join('?x' if loop in dynamic else f'{sizes[loop]}x' for loop in loops)}i64{layout}>"
            for loops, layout in zip(operands, layouts, strict=True)
        ]
        names = [f"%m{at}" for at in range(len(types))]

        def each_element(at, body):
            loops = "".join(f"affine.for %{loop} = 0 to {sizes[loop]} {{\n" for loop in operands[at])
            element = f"{names[at]}[{', '.join(f'%{loop}' for loop in operands[at])}] : {types[at]}"
            return f"affine.for %once = 0 to 1 {{\n{loops}{body.format(element)}\n{'}' * len(operands[at])}}}"

        op = (
            f"{head} ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) outs({names[-1]} : "
            f"{types[-1]}) {tail}"
        )
        if head == "memref.copy":
            op = f"memref.copy %m0, %m1 : {types[0]} to {types[1]}"
        lines = [
            PRELUDE,
            f"func.func private @kernel({', '.join(map(': '.join, zip(names, types, strict=True)))}) {{",
            op,
            "return\n}",
        ]
        lines += ["func.func @main() -> i64 {", "%one = arith.constant 1 : i64"]
        lines += (f"%size_{loop} = arith.constant {sizes[loop]} : index" for loop in sorted(dynamic))
        for at, loops in enumerate(operands):
            lines.append(
                f"{names[at]} = "
                f"memref.alloc({', '.join(f'%size_{loop}' for loop in loops if loop in dynamic)})"
                f" : {types[at]}"
            )
            lines.append(each_element(at, "%v = func.call @mix(%one) : (i64) -> i64\naffine.store %v, {}"))
        lines.append(f"call @kernel({', '.join(names)}) : ({', '.join(types)}) -> ()")
        lines.append(each_element(-1, "%v = affine.load {}\n%h = func.call @mix(%v) : (i64) -> i64"))
        return "\n".join([*lines, "%hash = call @mix(%one) : (i64) -> i64", "return %hash : i64\n}\n"])

    return program(layouts), program([""] * len(layouts))

"""Each named op, on permuted operands, must compute what it does on plain ones."""

import itertools
import re

import fixtures
import llvm_tools
import pytest

import memlayout
from memlayout.dialects import described_ops

LLVM_22 = memlayout.Config(llvm_version=22)
WINDOW = "{strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[1, 2]> : vector<2xi64>}"
KIND = "elementwise kind=#linalg.elementwise_kind"
# name: what comes before the operands, their shapes, and what comes after
OPS = {
    "dot": ("", "3 3 -", ""),
    "matvec": ("", "2x3 3 2", ""),
    "vecmat": ("", "3 3x2 2", ""),
    "matmul": ("", "3x3 3x3 3x3", ""),
    "batch_matvec": ("", "2x3x4 2x4 2x3", ""),
    "batch_vecmat": ("", "2x3 2x3x4 2x4", ""),
    "batch_matmul": ("", "2x3x4 2x4x2 2x3x2", ""),
    "batch_reduce_matmul": ("", "2x3x4 2x4x2 3x2", ""),
    "mmt4d": ("", "2x3x2x2 3x3x2x2 2x3x2x2", ""),
    "batch_mmt4d": ("", "2x2x3x2x2 2x3x3x2x2 2x2x3x2x2", ""),
    "contract": (
        "indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, "
        "affine_map<(m, n, k) -> (m, n)>]",
        "3x2 3x4 2x4",
        "",
    ),
    "conv_1d": ("", "5 2 4", ""),
    "conv_2d": ("", "4x5 2x3 3x3", ""),
    "conv_3d": ("", "3x4x5 2x2x3 2x3x3", ""),
    "conv_1d_nwc_wcf": ("", "2x5x2 2x2x3 2x4x3", ""),
    "conv_1d_ncw_fcw": ("", "2x2x5 3x2x2 2x3x4", ""),
    "conv_2d_nhwc_hwcf": (WINDOW, "1x4x5x2 2x2x2x3 1x2x3x3", ""),
    "conv_2d_nhwc_fhwc": (WINDOW, "1x4x5x2 3x2x2x2 1x2x3x3", ""),
    "conv_2d_nchw_fchw": (WINDOW, "1x2x4x5 3x2x2x2 1x3x2x3", ""),
    "conv_3d_ndhwc_dhwcf": ("", "1x3x3x4x2 2x2x2x2x3 1x2x2x3x3", ""),
    "depthwise_conv_1d_nwc_wc": ("", "2x5x3 2x3 2x4x3", ""),
    "depthwise_conv_2d_nhwc_hwc": (WINDOW, "1x4x5x2 2x2x2 1x2x3x2", ""),
    "depthwise_conv_2d_nchw_chw": (WINDOW, "1x2x4x5 2x2x2 1x2x2x3", ""),
    **{f"pooling_nhwc_{kind}": (WINDOW, "1x4x5x2 2x2 1x2x3x2", "") for kind in ("sum", "max", "min")},
    **{f"pooling_nchw_{kind}": (WINDOW, "1x2x4x5 2x2 1x2x2x3", "") for kind in ("sum", "max")},
    "conv_2d_ngchw_gfchw": (WINDOW, "1x2x2x4x5 2x3x2x2x2 1x2x3x2x3", ""),
    "conv_2d_nhwgc_gfhwc": (WINDOW, "1x4x5x2x2 2x3x2x2x2 1x2x3x2x3", ""),
    "depthwise_conv_1d_ncw_cw": ("", "2x3x5 3x2 2x3x4", ""),
    "depthwise_conv_1d_nwc_wcm": ("", "2x5x3 2x3x2 2x4x3x2", ""),
    "depthwise_conv_2d_nhwc_hwcm": (WINDOW, "1x4x5x2 2x2x2x3 1x2x3x2x3", ""),
    "depthwise_conv_3d_ndhwc_dhwc": ("", "1x3x3x4x2 2x2x2x2 1x2x2x3x2", ""),
    "depthwise_conv_3d_ncdhw_cdhw": ("", "1x2x3x3x4 2x2x2x2 1x2x2x2x3", ""),
    "depthwise_conv_3d_ndhwc_dhwcm": ("", "1x3x3x4x2 2x2x2x2x3 1x2x2x3x2x3", ""),
    **{f"pooling_nhwc_{kind}_unsigned": (WINDOW, "1x4x5x2 2x2 1x2x3x2", "") for kind in ("max", "min")},
    **{
        f"pooling_nwc_{kind}": ("", "2x5x3 2 2x4x3", "")
        for kind in ("sum", "max", "min", "max_unsigned", "min_unsigned")
    },
    **{f"pooling_ncw_{kind}": ("", "2x3x5 2 2x3x4", "") for kind in ("sum", "max")},
    **{f"pooling_ndhwc_{kind}": ("", "1x3x3x4x2 2x2x2 1x2x2x3x2", "") for kind in ("sum", "max", "min")},
    **dict.fromkeys(("add", "sub", "mul", "div", "div_unsigned", "max", "min"), ("", "3x3 3x3 3x3", "")),
    "copy": ("", "3x3 3x3", ""),
    "elementwise": ("kind=#linalg.elementwise_kind<sub>", "3x3 3x3 3x3", ""),
    "map": ("{ arith.subi }", "3x3 3x3 3x3", ""),
    "reduce": ("{ arith.subi }", "2x3x4 2x4", "dimensions = [1]"),
    "broadcast": ("", "2x4 2x3x4", "dimensions = [1]"),
    "transpose": ("", "2x3x4 3x4x2", "permutation = [1, 2, 0]"),
}
FLOAT_OPS = [
    "abs",
    "ceil",
    "erf",
    "exp",
    "floor",
    "log",
    "negf",
    "reciprocal",
    "round",
    "rsqrt",
    "sqrt",
    "square",
    "tanh",
    "powf",
]


def memref(shape, laid_out, element="i64"):
    """With `laid_out`, axes are rotated; a single axis is shifted instead, which takes loops."""
    dims = [f"d{axis}" for axis in range(len(shape))]
    results = dims[1:] + dims[:1] if len(dims) > 1 else [f"{dim} + 1" for dim in dims]
    layout = f", affine_map<({', '.join(dims)}) -> ({', '.join(results)})>" if laid_out and dims else ""
    return f"memref<{''.join(f'{size}x' for size in shape)}{element}{layout}>"


def each_element(shape, body):
    index = ", ".join(f"%i{axis}" for axis in range(len(shape)))
    loops = "".join(f"affine.for %i{axis} = 0 to {size} {{\n" for axis, size in enumerate(shape))
    return (
        f"scf.execute_region {{\n{loops}{body.replace('INDEX', index)}\n{'}' * len(shape)}\nscf.yield\n}}\n"
    )


def step(value):
    return f"""%old = memref.load %state[] : memref<i64>
        %scaled = arith.muli %old, %factor : i64
        %sum = arith.addi %scaled, {value} : i64
        %new = arith.remui %sum, %prime : i64
        memref.store %new, %state[] : memref<i64>"""


def program(name, laid_out):
    before, shapes, after = OPS[name]
    shapes = [[int(size) for size in shape.split("x") if size != "-"] for shape in shapes.split()]
    types = [memref(shape, position in laid_out) for position, shape in enumerate(shapes)]
    text = "func.func @main() -> i64 {\n%state = memref.alloca() : memref<i64>\n"
    text += "%factor = arith.constant 31 : i64\n%prime = arith.constant 1000003 : i64\n"
    text += "memref.store %factor, %state[] : memref<i64>\n"
    for position, (shape, type_) in enumerate(zip(shapes, types, strict=True)):
        text += f"%m{position} = memref.alloc() : {type_}\n"
        text += each_element(shape, f"{step('%factor')}\nmemref.store %new, %m{position}[INDEX] : {type_}")
    inputs, last = ", ".join(f"%m{position}" for position in range(len(types) - 1)), len(types) - 1
    operands = f"ins({inputs} : {', '.join(types[:-1])}) outs(%m{last} : {types[-1]})"
    text += f"linalg.{name} {before} {operands} {after}\n"
    text += each_element(shapes[-1], f"%v = memref.load %m{last}[INDEX] : {types[-1]}\n{step('%v')}")
    return text + "%hash = memref.load %state[] : memref<i64>\nreturn %hash : i64\n}\n"


@pytest.mark.parametrize("name", OPS)
def test_named_op_computes_the_same(name):
    expected = llvm_tools.run(program(name, laid_out=()))
    for source in (program(name, laid_out={0}), llvm_tools.generic(program(name, laid_out={0}))):
        rewrite = memlayout.normalize(source)
        assert not rewrite.analysis.layouts_stay
        assert llvm_tools.run(rewrite.text) == expected


@pytest.mark.parametrize(
    ("op", "inputs", "output"),
    [(name, ["f32"] * (1 + (name == "powf")), "f32") for name in FLOAT_OPS]
    + [("select", ["i1", "f32", "f32"], "f32"), ("max", ["f32", "f32"], "f32"), ("copy", ["f32"], "i8")]
    + [("matmul", ["i8", "i8"], "i32"), ("matmul", ["f16", "i8"], "f32"), ("matmul", ["f64", "f64"], "f32")]
    + [("matmul {cast = #linalg.type_fn<cast_unsigned>}", ["i8", "i8"], "f32")]
    + [("copy {cast = #linalg.type_fn<cast_unsigned>}", [narrow], "i32") for narrow in ("i8", "f16")]
    + [(f"{KIND}<{kind}>", ["f32"], "f32") for kind in FLOAT_OPS if kind != "powf"]
    + [
        (f"{KIND}<{kind}>", ["f32", "f32"], "f32")
        for kind in ("add", "div", "powf", "max_signed", "min_signed")
    ]
    + [
        (f"{KIND}<{kind}>", ["i8", "i8"], "i8")
        for kind in ("mul", "div", "div_unsigned", "max_signed", "min_unsigned")
    ]
    + [(f"{KIND}<select>", ["i1", "i8", "i8"], "i8")],
)
def test_body_is_the_one_that_llvm_gives(op, inputs, output):
    def function(laid_out):
        types = [*(memref([3, 3], False, element) for element in inputs), memref([3, 3], laid_out, output)]
        names = [f"%m{n}" for n in range(len(types))]
        arguments = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
        operands = f"ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) outs({names[-1]} : {types[-1]})"
        return f"func.func @f({arguments}) {{\n  linalg.{op} {operands}\n  return\n}}"

    # The pass has nothing to generalize in ours, but moves constants out of a body.
    ours = llvm_tools.opt(memlayout.normalize(function(True), LLVM_22).text, "--linalg-generalize-named-ops")
    theirs = llvm_tools.opt(function(False), "--linalg-generalize-named-ops")
    assert ours[ours.index("^bb0") :] == theirs[theirs.index("^bb0") :]


CASTS = ["matmul", "batch_matmul", "contract"]
MIXED = [
    name
    for name, (_, shapes, _) in OPS.items()
    if re.search("mat|mmt|conv|pool|contract|dot", name) and "-" not in shapes
]


@pytest.mark.parametrize("name", MIXED)
def test_maps_loops_and_casts_are_those_of_llvms_generic_op(name):
    """One operand is rotated, so the test rotates that map of LLVM's op too."""
    before, shapes, _ = OPS[name]
    shapes = [[int(size) for size in shape.split("x")] for shape in shapes.split()]
    rotated = 2 if name == "matmul" else 0  # a transposed input would make its inputs change places
    pairs = [("i8", "i32"), *[("f16", "f32"), ("i8", "f32")] * ("unsigned" not in name)]
    casts = ["", *["{cast = #linalg.type_fn<cast_unsigned>}"] * (name in CASTS)]

    def module(is_laid_out):
        functions = []
        for number, ((narrow, wide), cast) in enumerate(itertools.product(pairs, casts)):
            a, b, c = (
                memref(shape, is_laid_out and at == rotated and len(shape) > 1, wide if at == 2 else narrow)
                for at, shape in enumerate(shapes)
            )
            op = f"linalg.{name} {before} {cast} ins(%a, %b : {a}, {b}) outs(%c : {c})"
            functions.append(f"func.func @f{number}(%a: {a}, %b: {b}, %c: {c}) {{\n{op}\nreturn\n}}")
        return "\n".join(functions)

    def parts(text, turned):
        found = []
        printed = llvm_tools.opt(text, "--linalg-generalize-named-ops")
        for maps, loops, body in re.findall(
            r"(?s)indexing_maps = \[(.*?)\], iterator_types = (\[.*?\]).*?(\^bb0.*?yield)", printed
        ):
            results = [listed.split(", ") for listed in re.findall(r"-> \((.*?)\)>", maps)]
            if turned:
                results[rotated].append(results[rotated].pop(0))
            found.append((results, loops, body))
        return found

    theirs = parts(module(False), turned=True)
    assert len(theirs) == len(pairs) * len(casts)
    assert parts(memlayout.normalize(module(True), LLVM_22).text, turned=False) == theirs


def test_a_matmul_with_a_transposed_input_keeps_its_meaning_when_it_is_specialized():
    """Specialization would drop the transposition, so the generic op has its inputs in the other order."""
    output = memlayout.normalize(program("matmul", laid_out={0})).text
    assert "ins(%m1, %m0 :" in output
    specialized = llvm_tools.opt(output, "--linalg-specialize-generic-ops")
    assert llvm_tools.run(specialized) == llvm_tools.run(program("matmul", laid_out=()))


@pytest.mark.parametrize("name", ["max", "min"])
def test_extremes_for_an_unknown_release_agree_on_zeros_and_nans(name):
    values = ["0x00000000", "0x80000000", "0x7FC00000", "0x7F800000", "0xFF800000", "1.5", "-1.5"]
    tables = [[[[[value]] * 7 for value in values]], [[[[value] for value in values]] * 7]]
    first, second = (str(table).replace("'", "") for table in tables)
    plain = memref([1, 7, 7, 1], False, "f32")
    bits = f"""%x = memref.load %b[INDEX] : {plain}
        %bits = arith.bitcast %x : f32 to i32
        %wide = arith.extui %bits : i32 to i64
        %is_nan = arith.cmpf uno, %x, %x : f32
        %v = arith.select %is_nan, %factor, %wide : i64
        """

    def pooling(type_):
        return f"""memref.global @a : {type_} = dense<{first}>
        memref.global @b : {plain} = dense<{second}>
        func.func @main() -> i64 {{
          %state = memref.alloca() : memref<i64>
          %factor = arith.constant 31 : i64
          %prime = arith.constant 1000003 : i64
          memref.store %factor, %state[] : memref<i64>
          %a = memref.get_global @a : {type_}
          %b = memref.get_global @b : {plain}
          %w = memref.alloca() : memref<1x1xf32>
          linalg.pooling_nhwc_{name} ins(%a, %w : {type_}, memref<1x1xf32>) outs(%b : {plain})
          {each_element([1, 7, 7, 1], bits + step("%v"))}
          %hash = memref.load %state[] : memref<i64>
          return %hash : i64
        }}"""

    output = memlayout.normalize(pooling(memref([1, 7, 7, 1], True, "f32"))).text
    assert ("arith.cmpf ueq" in output, f"arith.{name}" in output) == (True, False)
    assert llvm_tools.run(output) == llvm_tools.run(pooling(plain))


def test_a_rewritten_matmul_can_be_vectorized():
    tiles = ", affine_map<(i, j) -> (i floordiv 2, j floordiv 2, i mod 2, j mod 2)>>"
    plain = program("matmul", laid_out=()).replace("3x3", "4x4").replace("to 3", "to 4")
    output = memlayout.normalize(plain.replace("4x4xi64>", f"4x4xi64{tiles}")).text
    script = """%ops = transform.structured.match ops{["linalg.generic"]} in %root : (OP) -> OP
    transform.structured.vectorize %ops : OP
    %functions = transform.structured.match ops{["func.func"]} in %root : (OP) -> OP
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_multi_reduction
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : OP"""
    vectorized = llvm_tools.transform(output, script)
    assert ("linalg." in vectorized, "vector.transfer_read" in vectorized) == (False, True)
    assert llvm_tools.run(vectorized) == llvm_tools.run(plain)


def test_a_floating_point_sum_keeps_its_order():
    """Any other order of these terms rounds differently."""
    tiles = "affine_map<(i, k) -> (k floordiv 2, i floordiv 2, k mod 2, i mod 2)>"
    text = f"""!t = memref<2x4xf32, {tiles}>
    memref.global @terms : !t = dense<[[1.0e8, 1.0, -1.0e8, 3.0], [1.0, 1.0e8, 5.0, -1.0e8]]>
    func.func @main() -> i32 {{
      %terms = memref.get_global @terms : !t
      %sum = memref.alloca() : memref<f32>
      %zero = arith.constant 0.0 : f32
      memref.store %zero, %sum[] : memref<f32>
      linalg.reduce {{ arith.addf }} ins(%terms : !t) outs(%sum : memref<f32>) dimensions = [0, 1]
      %total = memref.load %sum[] : memref<f32>
      %result = arith.fptosi %total : f32 to i32
      return %result : i32
    }}"""
    output = memlayout.normalize(text).text
    assert output.count('"reduction"') == 4
    assert llvm_tools.run(output) == llvm_tools.run(text.replace(f", {tiles}", ""))


GONE_FROM_LLVM_22 = {"matmul_transpose_a": "(k, m)|(k, n)", "matmul_transpose_b": "(m, k)|(n, k)"}


@pytest.mark.parametrize("name", GONE_FROM_LLVM_22)
def test_transposing_matmul_is_a_matmul_with_other_maps(name):
    plain, swapped = memref([3, 3], False, "f32"), memref([3, 3], True, "f32")
    results = [*GONE_FROM_LLVM_22[name].split("|"), "(m, n)"]
    maps = ", ".join(f"affine_map<(m, n, k) -> {result}>" for result in results)

    def generalized(op):
        body = f"linalg.{op} ins(%a, %b : {swapped}, {plain}) outs(%c : {plain})"
        text = f"func.func @f(%a: {swapped}, %b: {plain}, %c: {plain}) {{\n  {body}\n  return\n}}"
        return llvm_tools.opt(memlayout.normalize(text).text, "--linalg-generalize-named-ops")

    assert generalized(name) == generalized(f"matmul indexing_maps = [{maps}]")


def test_every_described_op_is_covered():
    elsewhere = {"generic", "fill", "select", "index"}
    described = {name.removeprefix("linalg.") for name in described_ops() if name.startswith("linalg.")}
    folder = fixtures.TESTS / "dialects"
    with_dialects = "".join(
        map(fixtures.read, [folder / "test_more_linalg.py", *folder.glob("cases/*.mlir")])
    )
    elsewhere |= described & set(re.findall(r"\w+", with_dialects))
    assert described == {*OPS, *FLOAT_OPS, *elsewhere, *GONE_FROM_LLVM_22}


@pytest.mark.parametrize(("name", "inputs"), [("add", 0), ("add", 1), ("exp", 0), ("exp", 2), ("select", 0)])
def test_an_op_with_the_wrong_number_of_inputs_is_left(name, inputs):
    skewed = "memref<2x3xf32, affine_map<(i, j) -> (j, i + j, i)>>"
    operands = f"ins({', '.join(['%a'] * inputs)} : {', '.join([skewed] * inputs)})" if inputs else ""
    text = f"func.func @f(%a: {skewed}) {{\n  linalg.{name} {operands} outs(%a : {skewed})\n  return\n}}"
    rewrite = memlayout.normalize(text)
    assert rewrite.text == text
    assert "wrong number of inputs" in rewrite.analysis.diagnostics[0].message

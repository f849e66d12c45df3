"""The quantized ops and the others that TOSA and older releases make, against LLVM's own generic ops."""

import re
import shutil
import subprocess

import llvm_tools
import pytest

import memlayout

WINDOW = "{strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[1, 2]> : vector<2xi64>}"
OPS = {
    "quantized_matmul": ("", "2x3 3x4 2x4"),
    "quantized_batch_matmul": ("", "2x3x4 2x4x2 2x3x2"),
    "conv_2d_nhwc_hwcf_q": (WINDOW, "1x4x5x2 2x2x2x3 1x2x3x3"),
    "conv_2d_nhwc_fhwc_q": (WINDOW, "1x4x5x2 3x2x2x2 1x2x3x3"),
    "conv_2d_nchw_fchw_q": (WINDOW, "1x2x4x5 3x2x2x2 1x3x2x3"),
    "conv_2d_ngchw_gfchw_q": (WINDOW, "1x2x2x4x5 2x3x2x2x2 1x2x3x2x3"),
    "conv_2d_nhwgc_gfhwc_q": (WINDOW, "1x4x5x2x2 2x3x2x2x2 1x2x3x2x3"),
    "conv_3d_ndhwc_dhwcf_q": ("", "1x3x3x4x2 2x2x2x2x3 1x2x2x3x3"),
    "depthwise_conv_2d_nhwc_hwc_q": (WINDOW, "1x4x5x2 2x2x2 1x2x3x2"),
    "depthwise_conv_2d_nhwc_hwcm_q": (WINDOW, "1x4x5x2 2x2x2x3 1x2x3x2x3"),
    "conv_3d_ncdhw_fcdhw": ("", "1x2x3x3x4 3x2x2x2x2 1x3x2x2x3"),
    "conv_2d_ngchw_fgchw": (WINDOW, "1x2x2x4x5 3x2x2x2x2 1x2x3x2x3"),
}


def each_element(shape, body):
    index = ", ".join(f"%i{axis}" for axis in range(len(shape)))
    loops = "".join(f"affine.for %i{axis} = 0 to {size} {{\n" for axis, size in enumerate(shape))
    step = """%old = memref.load %state[] : memref<i32>
      %scaled = arith.muli %old, %factor : i32
      %new = arith.addi %scaled, %v : i32
      memref.store %new, %state[] : memref<i32>"""
    return f"{loops}{body.replace('INDEX', index).replace('STEP', step)}\n{'}' * len(shape)}\n"


def program(op, shapes, layout, scalars=0):
    """`layout` turns the axes of each operand into its map's results."""
    shapes, types = [shape.split("x") for shape in shapes.split()], []
    text = "func.func @main() -> i32 {\n%state = memref.alloca() : memref<i32>\n"
    text += "%factor = arith.constant 31 : i32\n%z0 = arith.constant 3 : i32\n%z1 = arith.constant -5 : i32\n"
    text += "memref.store %factor, %state[] : memref<i32>\n"
    for at, shape in enumerate(shapes):
        dims, element = [f"d{axis}" for axis in range(len(shape))], "i8" if at < len(shapes) - 1 else "i16"
        mapping = f"affine_map<({', '.join(dims)}) -> ({', '.join(layout(dims))})>"
        types.append(f"memref<{'x'.join(shape)}x{element}, {mapping}>")
        fill = f"%v = arith.constant 7 : i32\nSTEP\n%x = arith.trunci %new : i32 to {element}\n"
        text += f"%m{at} = memref.alloc() : {types[-1]}\n"
        text += each_element(shape, f"{fill}memref.store %x, %m{at}[INDEX] : {types[-1]}")
    last = len(shapes) - 1
    inputs = ", ".join([*(f"%m{at}" for at in range(last)), *(f"%z{at}" for at in range(scalars))])
    input_types = ", ".join(types[:-1] + ["i32"] * scalars)
    text += f"linalg.{op} ins({inputs} : {input_types}) outs(%m{last} : {types[-1]})\n"
    read = f"%x = memref.load %m{last}[INDEX] : {types[-1]}\n%v = arith.extsi %x : i16 to i32\nSTEP"
    return (
        text + each_element(shapes[-1], read) + "%r = memref.load %state[] : memref<i32>\nreturn %r : i32\n}"
    )


def rotated(dims):
    return dims[1:] + dims[:1]


def shifted(dims):
    """No linalg op takes it, so the op becomes loops."""
    return [f"{dims[0]} + 1", *dims[1:]]


@pytest.mark.parametrize("name", OPS)
def test_it_computes_the_same(name):
    (attributes, shapes), scalars = OPS[name], 2 * bool(re.search("^quantized|_q$", name))
    plain, turned, moved = (
        program(f"{name} {attributes}", shapes, one, scalars) for one in (list, rotated, shifted)
    )
    expected = llvm_tools.run(plain)
    for source in (turned, llvm_tools.generic(turned), moved):
        rewrite = memlayout.normalize(source)
        assert not rewrite.analysis.layouts_stay
        assert llvm_tools.run(rewrite.text) == expected


def test_a_filter_that_releases_read_differently_needs_the_release():
    source = program("conv_2d_ngchw_fgchw", "1x2x2x3x3 2x2x2x2x2 1x2x2x2x2", rotated)
    assert [one.code for one in memlayout.analyze(source).diagnostics] == ["ML109"]
    rewritten = memlayout.normalize(source, memlayout.Config(llvm_version=22)).text
    assert llvm_tools.run(rewritten) == llvm_tools.run(llvm_tools.erase_layouts(llvm_tools.opt(source)))


def opt_16(text, *flags):
    if not shutil.which("mlir-opt-16"):
        llvm_tools.missing("mlir-opt-16 is not installed")
    done = subprocess.run(["mlir-opt-16", *flags], input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        ("elemwise_binary", "2x3 2x3 2x3"),
        ("elemwise_binary {fun = #linalg.binary_fn<max_signed>}", "2x3 2x3 2x3"),
        (
            "elemwise_binary {fun = #linalg.binary_fn<mul>, cast = #linalg.type_fn<cast_unsigned>}",
            "2x3 2x3 2x3",
        ),
    ],
)
def test_the_elementwise_ops_of_llvm_16(op, shapes):
    def run(text):
        return llvm_tools.run(opt_16(text, "--convert-linalg-to-loops"))

    rewrite = memlayout.normalize(program(op, shapes, shifted))
    assert not rewrite.analysis.layouts_stay
    assert run(rewrite.text) == run(program(op, shapes, list))


def test_the_unary_op_and_the_bufferization_ops_of_llvm_16():
    text = """!any = memref<4x6xf32, strided<[?, ?], offset: ?>>
    !swapped = memref<4x6xf32, affine_map<(i, j) -> (j, i)>>
    func.func @f(%t: tensor<4x6xf32>, %out: !swapped) -> tensor<4x6xf32> {
      %m = bufferization.to_memref %t : !any
      memref.tensor_store %t, %out : !swapped
      linalg.elemwise_unary {fun = #linalg.unary_fn<log>} ins(%m : !any) outs(%out : !swapped)
      %u = bufferization.to_tensor %m : !any
      return %u : tensor<4x6xf32>
    }"""
    for source in (text, opt_16(text, "--mlir-print-op-generic")):
        printed = opt_16(memlayout.normalize(source, memlayout.Config(remove_views=True)).text)
        assert not re.search(r"memref<[^>]*,", printed)
        assert "math.log" in printed

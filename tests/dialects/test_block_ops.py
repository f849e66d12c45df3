"""Each op that takes a block's first element must still find the same one.

No CPU runs these ops, so each is replaced by a store to the elements that it names.
"""

import re

import llvm_tools
import pytest

import memlayout

VIEWS = memlayout.Config(remove_views=True)
TILE, MATRIX = "vector<[16]x[16]xi8>", '!gpu.mma_matrix<16x16xsi8, "AOp">'
# `%m` has the type `M`. What an op takes beside it comes from `acme.value`.
OPS = [
    f"%r = gpu.subgroup_mma_load_matrix %m[%i, %j] {{leadDimension = 64 : index}} : M -> {MATRIX}",
    "gpu.subgroup_mma_store_matrix %sum, %m[%i, %j] {leadDimension = 64 : index} : SUM, M",
    "%r = nvgpu.ldmatrix %m[%i, %j] {numTiles = 4 : i32, transpose = false} : M -> vector<4x4xi8>",
    "%r = nvgpu.device_async_copy %g[%j], %m[%i, %j], 16, %i : memref<64xi8> to M",
    "amdgpu.gather_to_lds %g[%j], %m[%i, %j] : i32, memref<64xi8>, M",
    "%r = amdgpu.transpose_load %m[%i, %j] : M -> vector<8xi8>",
    "%r = amx.tile_load %m[%i, %j] : M into !amx.tile<4x16xi8>",
    "%r = amx.tile_load %m[%i, %j], %j : M into !amx.tile<4x16xi8>",
    "amx.tile_store %m[%i, %j], %amx : M, !amx.tile<4x16xi8>",
    "amx.tile_store %m[%i, %j], %amx, %i : M, !amx.tile<4x16xi8>",
    f"%r = arm_sme.tile_load %m[%i, %j] layout<vertical> : M, {TILE}",
    f"arm_sme.tile_store %tile, %m[%i, %j] : M, {TILE}",
    f"%r = arm_sme.load_tile_slice %m[%i, %j], %mask, %tile, %i : M, vector<[16]xi1>, {TILE}",
    f"arm_sme.store_tile_slice %tile, %j, %mask, %m[%i, %j] : M, vector<[16]xi1>, {TILE}",
]
SUM = '!gpu.mma_matrix<16x16xi32, "COp">'
VALUES = {"sum": SUM, "amx": "!amx.tile<4x16xi8>", "tile": TILE, "mask": "vector<[16]xi1>"}
# The base's shape and layout, a subview of it, that view's layout, and where its element [1, 2] lies
PLACES = {
    "window": ("32x64", "", "[%j, 16] [16, 32] [1, 1]", "[64, 1], offset: ?", "3, 18"),
    "plane": ("3x16x64", "", "[%j, 0, 16] [1, 16, 32] [1, 1, 1]", "[64, 1], offset: ?", "2, 1, 18"),
    "padded": ("32x64", ", strided<[80, 1]>", "[%j, 16] [16, 32] [1, 1]", "[80, 1], offset: ?", "3, 18"),
}


def program(op, place):
    shape, layout, slice_, strides, expected = PLACES[place]
    base, view = f"memref<{shape}xi8{layout}, 3>", f"memref<16x32xi8, strided<{strides}>, 3>"
    op = re.sub(r"\bM\b", view, op).replace("SUM", SUM)
    values = "".join(f'%{name} = "acme.value"() : () -> {type_}\n' for name, type_ in VALUES.items())
    return f"""func.func @main() -> i32 {{
      %i = arith.constant 1 : index
      %j = arith.addi %i, %i : index
      %zero = arith.constant 0 : i8
      %g = memref.alloc() : memref<64xi8>
      %base = memref.alloc() : {base}
      linalg.fill ins(%zero : i8) outs(%base : {base})
      %m = memref.subview %base{slice_} : {base} to {view}
      {values}{op}
      %found = affine.load %base[{expected}] : {base}
      %result = arith.extui %found : i8 to i32
      return %result : i32
    }}"""


def marked(text):
    """The generic form, with a store of 7 in place of the op."""

    def store(found):
        names, types = found[1].split(", "), re.findall(r"[\w!.]+(?:<[^<>]*>)?", found[2])
        at = next(at for at, type_ in enumerate(types) if type_.endswith(", 3>"))
        indices = [name for name, type_ in zip(names[at:], types[at:], strict=True) if type_ == "index"]
        subscript = ", ".join(indices[: types[at].count("x")])
        return f"%mark = arith.constant 7 : i8\nmemref.store %mark, {names[at]}[{subscript}] : {types[at]}"

    text = re.sub(r'.*"acme.value".*', "", llvm_tools.generic(text))
    text, count = re.subn(
        r'.*"(?:gpu|nvgpu|amdgpu|amx|arm_sme)\.\w+"\((.*?)\).* : \((.*)\) -> .*', store, text
    )
    assert count == 1
    return text.replace(", 3>", ">")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("op", OPS, ids=lambda op: re.search(r"\w+\.\w+", op)[0])
def test_the_first_element_is_the_same(op, place):
    for text in (program(op, place), llvm_tools.generic(program(op, place))):
        rewrite = memlayout.normalize(text, VIEWS)
        assert rewrite.analysis.layouts_stay == ("arm_sme" in op and place == "plane")
        if not rewrite.analysis.layouts_stay:
            assert llvm_tools.run(marked(rewrite.text)) == 7

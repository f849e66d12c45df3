"""Whether LLVM packs the lanes of an `i4` transfer depends on types that the rewrite changes."""

import llvm_tools
import pytest

import memlayout
from memlayout import Config

BARE = Config(target="bare-ptr")


NARROW_LANES = """func.func private @second(%v: !view) -> i32 {
  %zero = arith.constant 0 : index
  %padding = arith.constant 0 : i4
  %lanes = vector.transfer_read %v[%zero], %padding : !view, vector<2xi4>
  %lane = vector.extract %lanes[1] : i4 from vector<2xi4>
  %wide = arith.extui %lane : i4 to i32
  return %wide : i32
}
func.func @main() -> i32 {
  %m = memref.alloc() : memref<4xi4>
  %three = arith.constant 3 : i4
  %five = arith.constant 5 : i4
  affine.store %three, %m[0] : memref<4xi4>
  affine.store %five, %m[1] : memref<4xi4>
  %v = memref.cast %m : memref<4xi4> to !view
  %lane = call @second(%v) : (!view) -> i32
  return %lane : i32
}"""


@pytest.mark.parametrize("view", ["memref<?xi4>", "memref<?xi4, strided<[1], offset: ?>>"])
@pytest.mark.parametrize("config", [Config(remove_views=True), Config(remove_aliases=True), BARE])
def test_narrow_lanes_that_may_overhang_keep_their_run_time_size(view, config):
    text = NARROW_LANES.replace("!view", view)
    assert llvm_tools.run(memlayout.normalize(text, config).text) == llvm_tools.run(text)


UNIT, ANY = (f"memref<4xi4, strided<[{stride}], offset: ?>>" for stride in "1?")
BEHIND_A_CAST = """func.func @main() -> i32 {
  %m = memref.alloc() : memref<8xi4>
  %three = arith.constant 3 : i4
  %five = arith.constant 5 : i4
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  affine.store %three, %m[1] : memref<8xi4>
  affine.store %five, %m[2] : memref<8xi4>
  %s = memref.subview %m[%one] [4] [STEP] : memref<8xi4> to SOURCE
  %v = memref.cast %s : SOURCE to RESULT
  %lanes = vector.transfer_read %v[%zero], %three {in_bounds = [FITS]} : RESULT, vector<2xi4>
  %lane = vector.extract %lanes[1] : i4 from vector<2xi4>
  %wide = arith.extui %lane : i4 to i32
  return %wide : i32
}"""


@pytest.mark.parametrize(
    ("step", "source", "result"), [("1", UNIT, ANY), ("%one", ANY, UNIT), ("%one", ANY, ANY)]
)
@pytest.mark.parametrize("fits", ["true", "false"])
@pytest.mark.parametrize("config", [Config(remove_views=True), Config(fold_shapes=True)])
def test_lanes_are_packed_by_the_stride_before_a_cast(step, source, result, fits, config):
    text = BEHIND_A_CAST
    for word, spelling in {"STEP": step, "SOURCE": source, "RESULT": result, "FITS": fits}.items():
        text = text.replace(word, spelling)
    assert llvm_tools.run(memlayout.normalize(text, config).text) == llvm_tools.run(text)


@pytest.mark.parametrize("buffer", ["%m[%i] : memref<8xi4>", f"%v[%i] : {UNIT}"])
@pytest.mark.parametrize("op", ["vector.load", "vector.transfer_read"])
def test_a_request_is_refused_where_lanes_are_packed(op, buffer):
    if op == "vector.transfer_read":
        buffer = buffer.replace(" : ", ", %padding {in_bounds = [true]} : ")
    text = f"""func.func @f(%i: index, %padding: i4) -> vector<2xi4> {{
      %m = memref.alloc() {{memlayout.layout = affine_map<(i) -> (i mod 4, i floordiv 4)>}} : memref<8xi4>
      %v = memref.subview %m[%i] [4] [1] : memref<8xi4> to {UNIT}
      %lanes = {op} {buffer}, vector<2xi4>
      return %lanes : vector<2xi4>
    }}"""
    with pytest.raises(memlayout.InputError, match=f"cannot take the requested layout: {op}"):
        memlayout.normalize(text)
    assert "memref<4x2xi8>" in memlayout.normalize(text.replace("i4", "i8")).text


ROWS = """func.func private @second(%u: memref<*xi1>) -> i1 {
  %zero = arith.constant 0 : index
  %false = arith.constant false
  %m = memref.cast %u : memref<*xi1> to memref<?x?xi1>
  %lanes = vector.transfer_read %m[%zero, %zero], %false : memref<?x?xi1>, vector<4xi1>
  %lane = vector.extract %lanes[1] : i1 from vector<4xi1>
  return %lane : i1
}
func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  %true = arith.constant true
  %m = memref.alloc() : memref<4x8xi1>
  linalg.fill ins(%true : i1) outs(%m : memref<4x8xi1>)
  READ
  %wide = arith.extui %lane : i1 to i32
  return %wide : i32
}"""
READS = {
    "unranked": """%u = memref.cast %m : memref<4x8xi1> to memref<*xi1>
      %lane = call @second(%u) : (memref<*xi1>) -> i1""",
    "past the last row": """%v = vector.transfer_read %m[%three, %zero], %true {in_bounds = [false, true]}
        : memref<4x8xi1>, vector<2x4xi1>
      %lane = vector.extract %v[0, 1] : i1 from vector<2x4xi1>""",
    "inside": """%v = vector.transfer_read %m[%zero, %zero], %true {in_bounds = [true, true]}
        : memref<4x8xi1>, vector<2x4xi1>
      %lane = vector.extract %v[0, 1] : i1 from vector<2x4xi1>""",
}


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("config", [Config(flatten=True), Config(remove_aliases=True)])
def test_rows_of_narrow_lanes_keep_their_result(read, config):
    text = ROWS.replace("READ", READS[read])
    assert llvm_tools.run(memlayout.normalize(text, config).text) == llvm_tools.run(text)

"""Random uses of buffers whose padded rows keep their rank, against the same uses of plain ones."""

import random

import llvm_tools
import pytest

import memlayout


def program(seed, pitches):
    """Two buffers of 4x5, whose rows lie `pitches` apart."""
    chosen = random.Random(seed)
    types = [f"memref<4x5xi32{'' if pitch == 5 else f', strided<[{pitch}, 1]>'}>" for pitch in pitches]
    lines = [f"%c{n} = arith.constant {n} : index" for n in range(4)]
    lines += ["%pad = arith.constant 3 : i32", "%zero = arith.constant 0 : i32"]
    for at, type_ in enumerate(types):
        lines.append(f"""%m{at} = memref.alloc() : {type_}
          affine.for %i = 0 to 4 {{ affine.for %j = 0 to 5 {{
            %n = affine.apply affine_map<(i, j) -> (i * 7 + j + {at * 50})>(%i, %j)
            %v = arith.index_cast %n : index to i32
            affine.store %v, %m{at}[%i, %j] : {type_}
          }} }}""")

    def window(at, name):
        row, column, step = chosen.randrange(2), chosen.randrange(3), chosen.choice([1, 2])
        type_ = f"memref<2x3xi32, strided<[{pitches[at] * step}, 1], offset: {row * pitches[at] + column}>>"
        slice_ = f"[{row}, {column}] [2, 3] [{step}, 1]"
        lines.append(f"{name} = memref.subview %m{at}{slice_} : {types[at]} to {type_}")
        return type_

    def transfer(source, source_type, target, target_type, n):
        starts = [f"%c{chosen.randrange(2)}, %c{chosen.randrange(3)}" for _ in range(2)]
        turned = chosen.choice(["", "{permutation_map = affine_map<(i, j) -> (j, i)>}"])
        read = f"{source}[{starts[0]}], %pad {turned} : {source_type}"
        lines.append(f"%v{n} = vector.transfer_read {read}, vector<3x4xi32>")
        lines.append(f"vector.transfer_write %v{n}, {target}[{starts[1]}] : vector<3x4xi32>, {target_type}")

    transfer("%m0", types[0], "%m1", types[1], "")
    for n in range(5):
        a, b = chosen.sample([0, 1], 2)
        pair = (f"%m{a}", types[a], f"%m{b}", types[b])
        if chosen.random() < 0.6:
            pair = (f"%a{n}", window(a, f"%a{n}"), f"%b{n}", window(b, f"%b{n}"))
        match chosen.choice(["copy", "add", "transfer", "fill"]):
            case "copy":
                lines.append("memref.copy {0}, {2} : {1} to {3}".format(*pair))
            case "add":
                lines.append("linalg.add ins({0}, {2} : {1}, {3}) outs({2} : {3})".format(*pair))
            case "transfer":
                transfer(*pair, n)
            case "fill":
                lines.append("linalg.fill ins(%pad : i32) outs({} : {})".format(*pair[:2]))
    lines.append(f"""%r = affine.for %k = 0 to 20 iter_args(%old = %zero) -> i32 {{
        %x = affine.load %m0[%k floordiv 5, %k mod 5] : {types[0]}
        %y = affine.load %m1[%k floordiv 5, %k mod 5] : {types[1]}
        %scaled = arith.muli %old, %pad : i32
        %half = arith.addi %scaled, %x : i32
        %again = arith.muli %half, %pad : i32
        %new = arith.addi %again, %y : i32
        affine.yield %new : i32
      }}""")
    return "func.func @main() -> i32 {\n" + "\n".join(lines) + "\nreturn %r : i32\n}"


@pytest.mark.parametrize("seed", range(24))
def test_padded_rows_compute_what_plain_ones_do(seed):
    pitches = [(8, 8), (6, 9), (7, 5)][seed % 3]
    rewrite = memlayout.normalize(program(seed, pitches), memlayout.Config(remove_views=True))
    assert not rewrite.analysis.layouts_stay
    assert f"memref.alloc() : memref<4x{pitches[0]}xi32>" in rewrite.text
    assert llvm_tools.run(rewrite.text) == llvm_tools.run(program(seed, (5, 5)))

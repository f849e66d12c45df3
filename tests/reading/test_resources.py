"""The resource section: its bytes as `dense` literals, and what is left when entries go."""

import itertools
import math

import llvm_tools
import pytest

from memlayout.syntax import resources
from memlayout.syntax.scanner import scan
from memlayout.syntax.splices import apply
from memlayout.syntax.types import Type


def section(entries):
    return f"{{-# dialect_resources: {{ builtin: {{ {entries} }} }} #-}}"


def as_dense(entries, element, shape, key="k"):
    module = scan(section(entries), skim=True)
    return resources.as_dense(module, key, Type(element, element), math.prod(shape), shape)


@pytest.mark.parametrize(
    ("element", "shape", "data", "listed"),
    [
        ("i16", [2], "0100ff7f", "[1, 32767]"),
        ("i16", [], "0100", "1"),
        ("i16", [0], "", ""),
        ("i1", [2, 2], "01000001", "[[true, false], [false, true]]"),
        ("i1", [], "01", "true"),
        ("i4", [2], "0107", "[1, 7]"),
        ("i24", [2], "010000000001", "[1, 65536]"),
        ("index", [2], "01" + "00" * 7 + "02" + "00" * 7, "[1, 2]"),
        ("bf16", [2], "803F0040", "[1.0, 2.0]"),
        ("complex<f16>", [1], "003C0040", "[(1.0, 2.0)]"),
    ],
)
def test_a_resource_becomes_the_same_dense_literal(element, shape, data, listed):
    def printed(literal):
        sizes = "".join(f"{size}x" for size in shape)
        return llvm_tools.opt(f"module attributes {{a.b = {literal} : tensor<{sizes}{element}>}} {{}}")

    assert printed(as_dense(f'k: "0x40000000{data}"', element, shape)) == printed(f"dense<{listed}>")


@pytest.mark.parametrize(
    ("entries", "element"),
    [
        ("", "i8"),
        ('other: "0x010000000102"', "i8"),
        ('k: "0x0100000001"', "i8"),
        ('k: "0x01000000010203"', "i8"),
        ('k: "0x0102"', "i8"),
        ("k: true", "i8"),
        ('k: "0x010000000102", k: "0x010000000304"', "i8"),
        ('k: "0x010000000102" junk', "i8"),
        ('k: "0x0100000021"', "i4"),
        ('k: "0x0100000003"', "i1"),
        ('k: "0x010000000102"', "i1"),
        ('k: "0x010000000102"', "!acme.byte"),
    ],
)
def test_bytes_that_are_missing_or_do_not_fit_give_no_literal(entries, element):
    assert as_dense(entries, element, [2]) is None


def test_a_key_may_be_quoted():
    assert as_dense(r'"a \22b" : "0x0100000007"', "i8", [1], key='a "b') == 'dense<"0x07">'
    assert resources.key_at(r'dense_resource < "\6b" >', 0) == "k"


PRINTED = """module {}
{-#
  dialect_resources: {
    builtin: {
      a: "0x0100000001",
      b: "0x0100000002",
      c: "0x0100000003"
    }
  }%s
#-}
"""


@pytest.mark.parametrize("rest", ["", ',\n  external_resources: { tool: { a: "text" } } // stays'])
@pytest.mark.parametrize("keys", [keys for n in range(4) for keys in itertools.combinations("abc", n)])
def test_removing_resources_leaves_the_others(keys, rest):
    text = PRINTED % rest
    left = apply(text, resources.removals(scan(text, skim=True), keys))
    assert set(scan(left, skim=True).resources) == set("abc") - set(keys)
    assert ("builtin" in left, "{-#" in left) == (len(keys) < 3, len(keys) < 3 or bool(rest))
    assert rest.lstrip(", \n") in left
    assert "\n\n" not in left
    llvm_tools.opt(left)

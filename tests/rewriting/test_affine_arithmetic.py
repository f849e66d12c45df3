"""Affine arithmetic against brute force."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlayout.layout.affine import simplify
from memlayout.layout.shape import Form, NoForm, Strided, identity_form
from memlayout.syntax.grammar import read_map

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)
PYTHON = {"floordiv": "({}) // {}", "ceildiv": "-(-({}) // {})", "mod": "({}) % {}", "*": "({}) * {}"}


def _grown(inner):
    """Pairs of one expression in MLIR's syntax and in Python's."""
    summed = st.builds(
        lambda a, sign, b: tuple(f"({x}) {sign} ({y})" for x, y in zip(a, b, strict=True)),
        inner,
        st.sampled_from("+-"),
        inner,
    )
    scaled = st.builds(
        lambda a, op, n: (f"({a[0]}) {op} {n}", PYTHON[op].format(a[1], n)),
        inner,
        st.sampled_from(list(PYTHON)),
        st.integers(1, 6),
    )
    return summed | scaled


leaves = st.sampled_from(["i", "j", "i", "j", "1", "4", "7"]).map(lambda text: (text, text))
expressions = st.recursive(leaves, _grown, max_leaves=6)
shapes = st.tuples(st.integers(0, 7), st.integers(0, 7))


def parsed(*texts):
    return read_map(f"affine_map<(i, j) -> ({', '.join(texts)})>")


def value(python, i, j):
    return eval(python, {"i": i, "j": j})


@seeded
@given(expressions)
def test_reading_simplifying_and_printing_keep_the_value(expression):
    mapping = parsed(expression[0])
    forms = [mapping.results[0], simplify(mapping.results[0]), read_map(str(mapping)).results[0]]
    for point in product(range(-5, 9, 2), range(-3, 8)):
        assert {form.evaluate(point) for form in forms} == {value(expression[1], *point)}


@seeded
@given(st.lists(expressions, min_size=1, max_size=3), shapes)
def test_identity_form_holds_every_element(results, shape):
    form = identity_form(shape, parsed(*(mlir for mlir, _ in results)))
    images = [tuple(value(python, *point) for _, python in results) for point in product(*map(range, shape))]
    assert isinstance(form, NoForm) == any(index < 0 for image in images for index in image)
    if isinstance(form, Form):
        assert all(index < size for image in images for index, size in zip(image, form.physical, strict=True))
        assert form.is_one_to_one == (len(set(images)) == len(images))


@seeded
@given(st.lists(expressions, min_size=1, max_size=3), shapes)
def test_run_time_sizes_give_the_static_shape(results, shape):
    mapping = parsed(*(mlir for mlir, _ in results))
    dynamic = identity_form((None, None), mapping)
    if isinstance(dynamic, Form):
        physical = identity_form(shape, mapping).physical
        assert tuple(max(0, extent.evaluate(shape)) for extent in dynamic.extents) == physical
        for axis, size in enumerate(shape):
            if recovered := dynamic.recover(axis):
                assert recovered[1].evaluate([physical[recovered[0]]]) == size


@pytest.mark.parametrize(
    ("shape", "layout", "physical"),
    [
        ((14,), read_map("affine_map<(i) -> (i floordiv 32, i mod 32)>"), (1, 32)),
        ((None, 6), parsed("i floordiv 4", "j", "i mod 4"), (None, 6, None)),
        ((3, 4), Strided((8, 1), 5), (25,)),
        ((9,), Strided((-1,), 8), (9,)),
        ((), Strided((), 3), (4,)),
        ((0, 5), Strided((8, 1), 0), (0,)),
    ],
)
def test_new_shape(shape, layout, physical):
    assert identity_form(shape, layout).physical == physical

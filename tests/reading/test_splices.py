"""Edits compose, and an edited text can be taken in pieces."""

import random

import pytest

from memlayout.syntax.splices import Splice, apply, compose, pieces


def random_splices(rng, text):
    bounds = sorted(rng.choices(range(len(text) + 1), k=2 * rng.randrange(6)))
    spans = zip(bounds[::2], bounds[1::2], strict=True)
    return [Splice(*span, "".join(rng.choices("0123456789", k=rng.randrange(5)))) for span in spans]


def test_composed_edits_give_the_text_that_both_give_in_turn():
    rng, text = random.Random(0), "abcdefghijkl"
    for _ in range(5000):
        middle = apply(text, first := random_splices(rng, text))
        second = random_splices(rng, middle)
        assert "".join(pieces(text, compose(first, second), longest=2)) == apply(middle, second)


def test_overlapping_edits_are_refused_before_any_text_is_given():
    overlapping = [Splice(1, 3, "x"), Splice(2, 4, "y")]
    with pytest.raises(AssertionError, match="overlapping"):
        next(pieces("abcdef", overlapping))
    with pytest.raises(AssertionError, match="overlapping"):
        compose([Splice(5, 6, "")], overlapping)

"""The library's entry points. They print nothing, read no configuration file, and raise InputError."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from . import collector
from .config import Config
from .pipeline.run import Run
from .pipeline.source import Source
from .results import Analysis, Rewrite
from .transforms.type_rules import TypeRule


def analyze(text: str, config: Config | None = None) -> Analysis:
    """Decide which layouts can go, and say why the others stay."""
    with collector.paused():
        return _analysis(Run(Source(text, config or Config())))


def normalize(text: str, config: Config | None = None) -> Rewrite:
    """Do what `memlayout rewrite` does."""
    return _rewrite(Run(Source(text, config or Config())))


def fold_shapes(text: str, config: Config | None = None) -> Rewrite:
    """Move constant sizes, offsets and strides into types, and do nothing else."""
    return _rewrite(Run(Source(text, replace(_alone(config), fold_shapes=True))))


def decompose_types(text: str, rules: Sequence[TypeRule], config: Config | None = None) -> Rewrite:
    """Split values by the first of `rules` that applies to their type, and do nothing else."""
    return _rewrite(Run(Source(text, _alone(config), tuple(rules))))


def _alone(config: Config | None) -> Config:
    return replace(config or Config(), normalize=False, fold_shapes=False, decompose_tuples=False)


def _rewrite(run: Run) -> Rewrite:
    with collector.paused():
        return Rewrite(analysis=_analysis(run), text=run.rewritten())


def _analysis(run: Run) -> Analysis:
    run.source.release_when_dropped()
    return run.analysis()

"""The library's entry points. They print nothing, read no configuration file, and raise InputError."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from . import collector
from .config import Config
from .inputs import Input, config_of, text_of, texts_of
from .pipeline.run import Run
from .pipeline.source import Source
from .results import Analysis, Rewrite
from .transforms.type_rules import TypeRule


def analyze(text: Input, config: Config | None = None) -> Analysis:
    """Decide which layouts can go, and say why the others stay."""
    with collector.paused():
        return _analysis(Run(Source(text_of(text), config_of(config))))


def normalize(text: Input, config: Config | None = None) -> Rewrite:
    """Do what `memlayout rewrite` does."""
    return _rewrite(Run(Source(text_of(text), config_of(config))))


def analyze_files(texts: Mapping[str, Input], config: Config | None = None) -> dict[str, Analysis]:
    """Analyze several texts, given by name, as one program."""
    with collector.paused():
        return {name: run.analysis() for name, run in _together(texts, config, with_edits=False).items()}


def normalize_files(texts: Mapping[str, Input], config: Config | None = None) -> dict[str, Rewrite]:
    """Rewrite several texts, given by name, as one program."""
    with collector.paused():
        runs = _together(texts, config, with_edits=True)
        return {name: Rewrite(run.rewritten(), run.analysis()) for name, run in runs.items()}


def fold_shapes(text: Input, config: Config | None = None) -> Rewrite:
    """Move constant sizes, offsets and strides into types, and do nothing else."""
    return _rewrite(Run(Source(text_of(text), replace(_alone(config), fold_shapes=True))))


def decompose_types(text: Input, rules: Sequence[TypeRule], config: Config | None = None) -> Rewrite:
    """Split values by the first of `rules` that applies to their type, and do nothing else."""
    return _rewrite(Run(Source(text_of(text), _alone(config), tuple(rules))))


def _together(texts: Mapping[str, Input], config: Config | None, with_edits: bool) -> Mapping[str, Run]:
    from .pipeline.together import in_turn, run_together

    config = config_of(config)
    sources = [Source(text, config, path=name) for name, text in texts_of(texts).items()]
    return run_together(sources, in_turn, with_edits).runs


def _alone(config: Config | None) -> Config:
    return replace(config_of(config), normalize=False, layouts=(), fold_shapes=False, decompose_tuples=False)


def _rewrite(run: Run) -> Rewrite:
    with collector.paused():
        return Rewrite(analysis=_analysis(run), text=run.rewritten())


def _analysis(run: Run) -> Analysis:
    run.source.release_when_dropped()
    return run.analysis()

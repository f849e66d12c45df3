"""Commands that are refused before any file is read, most of them because they would lose the user's work."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..config import FILE_NAME
from . import files


class UsageError(Exception):
    pass


def check_analyze(paths: Sequence[str], options: Namespace) -> None:
    output = options.output
    _check_settings_survive(options)
    if files.is_among(output, paths):
        raise UsageError(f"the report would replace its own input, {output}")
    if output.endswith(".mlir"):  # The shell makes `-o *.mlir` name the first source.
        raise UsageError(f"-o names {output}, but a report is not MLIR; give it another name")


def check_rewrite(paths: Sequence[str], options: Namespace) -> None:
    _check_settings_survive(options)
    if len(paths) > 1 and not (options.in_place or options.diff or options.output_dir or options.check):
        raise UsageError("several files need --in-place, --output-dir or --diff")
    if (options.in_place or options.output_dir) and files.STDIO in paths:
        raise UsageError(
            f"{'--in-place' if options.in_place else '--output-dir'} needs a file, not standard input"
        )
    if options.input_follows_output and _is_expanded_glob(options.output, paths[0]):
        raise UsageError(
            f"this is what `-o *.mlir` expands to, and would replace {options.output}; "
            f"if you mean that, name the input first: {paths[0]} -o {options.output}"
        )


def check_targets(targets: Mapping[str, str], options: Namespace) -> None:
    """`targets` has each input's place in `--output-dir`."""
    inputs = set(map(os.path.realpath, targets))
    if replaced := next((target for target in targets.values() if os.path.realpath(target) in inputs), None):
        raise UsageError(f"the output would replace the input {replaced}; --in-place does that")
    if len(set(map(os.path.realpath, targets.values()))) < len(targets):
        raise UsageError(f"links in {options.output_dir} would put two outputs into one file")


def _check_settings_survive(options: Namespace) -> None:
    output = options.output
    if options.baseline and files.is_among(output, [options.baseline]):
        raise UsageError(
            f"the output would replace the baseline {output}, and lose its findings; "
            "to record them anew, leave out --baseline"
        )
    if Path(output).name == FILE_NAME or (options.config and files.is_among(output, [options.config])):
        raise UsageError(f"the output would replace the configuration {output}")


def _is_expanded_glob(first: str, second: str) -> bool:
    """Whether they are the only two `.mlir` files of a folder, in an order that some locale gives."""
    pair = [Path(first), Path(second)]
    is_sorted = first < second or _letters(first) < _letters(second)
    return is_sorted and os.path.isfile(first) and set(pair) == set(pair[0].parent.glob("[!.]*.mlir"))  # noqa: PTH113


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))

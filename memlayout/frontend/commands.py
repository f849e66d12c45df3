"""What each command does. Each imports only the renderers that it uses."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from .. import collector
from ..config import Config
from ..errors import InputError
from ..pipeline.run import Run
from ..pipeline.source import Source
from ..report import FileReport, printable, wording
from . import batch, files

BAD_INPUT = 2


class _UsageError(Exception):
    pass


def run(options: Namespace) -> int:
    try:
        return _COMMANDS[options.command](options)
    except InputError as error:
        _tell(str(error))
    except _UsageError as error:
        _tell(f"memlayout: error: {error}")
    return BAD_INPUT


def _tell(message: str) -> None:
    if sys.stderr:  # if it is closed, `print` would write into the module on standard output
        try:
            print(printable(message), file=sys.stderr)
        except BrokenPipeError:
            raise
        except OSError:
            sys.stderr = None  # a full device must not change the exit status


def _paths(options: Namespace) -> list[str]:
    paths = list(dict.fromkeys(files.expand(options.paths)))
    if not paths:
        raise _UsageError(f"no .mlir file in {', '.join(options.paths)}")
    return paths


def _is_terminal(options: Namespace) -> bool:
    return getattr(options, "output", files.STDIO) == files.STDIO and os.isatty(1)


def _analyze_file(path: str, text: str, config: Config, options: Namespace) -> FileReport:
    if (options.why or options.check) and not config.normalize:
        raise InputError("--why and --check are about normalization, which is turned off")
    run = Run(Source(text, config))
    analysis = run.analysis()
    proofs = tuple(map(analysis.why, analysis.functions_named(options.why))) if options.why else ()
    splices = run.splices if options.format == "html" else ()
    # Reports are kept until every file is done, and must not keep each file's ops alive.
    return FileReport(
        files.display_name(path),
        text,
        replace(analysis, _source=Run(Source(text, config))),
        proofs,
        splices,
        config.normalize,
    )


def _analyze(options: Namespace) -> int:
    if options.why and options.format not in ("text", "json"):
        raise _UsageError("--why goes with --format text or json")
    paths, reports, errors = _paths(options), [], []
    if files.is_among(options.output, paths):
        raise _UsageError(f"the report would replace its own input, {options.output}")
    for result in batch.each_file(_analyze_file, paths, options):
        if isinstance(result, InputError):
            _tell(str(result))
            errors.append(result)
        else:
            reports.append(result)
    collector.sweep()  # rendering can reuse the memory of the last file's ops
    if reports and options.why and not any(report.proofs for report in reports):
        raise _UsageError(wording.no_such_function(options.why, reports))
    if reports and options.format == "text":
        from ..report import terminal, why

        files.write(options.output, (why if options.why else terminal).render(reports, _is_terminal(options)))
    elif reports:
        files.write(
            options.output, import_module(f"memlayout.report.{options.format}").render(reports, errors)
        )
    return (
        BAD_INPUT
        if errors
        else int(options.check and any(report.analysis.layouts_stay for report in reports))
    )


class _Rewritten(NamedTuple):
    target: str | None  # None if there is nothing to write
    output: str
    summary: str


def _rewrite_file(path: str, text: str, config: Config, options: Namespace) -> _Rewritten:
    run = Run(Source(text, config))
    name, output = files.display_name(path), "" if options.diff else run.rewritten()
    if options.diff:
        from ..report import diff

        output = diff.render(name, text, run.splices)
    summary = f"{name}: {wording.outcome(run.analysis(), changed=bool(run.splices))}"
    if options.in_place:
        return _Rewritten(None, "", summary) if output == text else _Rewritten(path, output, summary)
    return _Rewritten(options.output, output, summary)


def _rewrite(options: Namespace) -> int:
    paths = _paths(options)
    if len(paths) > 1 and not (options.in_place or options.diff):
        raise _UsageError("several files need --in-place or --diff")
    if options.in_place and files.STDIO in paths:
        raise _UsageError("--in-place needs a file, not standard input")
    status = 0
    for result in batch.each_file(_rewrite_file, paths, options):
        if error := result if isinstance(result, InputError) else _deliver(result, options):
            _tell(str(error))
            status = BAD_INPUT
    return status


def _deliver(result: _Rewritten, options: Namespace) -> InputError | None:
    """Only this process writes, since a worker may be killed at any moment."""
    try:
        if result.target is not None:
            files.write(result.target, result.output, options.in_place)
    except InputError as error:
        return error
    if not options.quiet:
        _tell(result.summary)
    return None


def _show(options: Namespace) -> int:
    from ..report import show

    files.write(files.STDIO, show.render(options.type, _is_terminal(options)))
    return 0


def _explain(options: Namespace) -> int:
    from ..explain.codes import catalogue
    from ..report import explain

    code = options.code and options.code.upper()
    if code and code not in catalogue():
        raise _UsageError(f"there is no code {options.code}; `memlayout explain` lists them")
    files.write(files.STDIO, explain.render(code, _is_terminal(options)))
    return 0


def _lsp(options: Namespace) -> int:
    try:
        from . import lsp
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pygls", "lsprotocol"):
            raise
        raise _UsageError(
            "the language server needs the 'lsp' extra: run pip install '.[lsp]' in memlayout's checkout"
        ) from None
    lsp.serve()
    return 0


_COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "analyze": _analyze,
    "rewrite": _rewrite,
    "show": _show,
    "explain": _explain,
    "lsp": _lsp,
}

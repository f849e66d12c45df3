"""What each command does. Each imports only the renderers that it uses."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from .. import collector
from ..errors import InputError
from ..pipeline.run import Run
from ..report import FileReport, Link, printable, wording
from . import batch, files, writing
from .formats import FORMATS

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
    except MemoryError as error:
        error.__traceback__ = None  # it holds the whole program
        collector.sweep(everything=True)
        _tell("memlayout: error: there is not enough memory")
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
    """Two names of one file would clash with each other, so only the first counts."""
    found: dict[str, str] = {}
    outputs = Path(options.output_dir).resolve() if getattr(options, "output_dir", None) else None
    for path in files.expand(options.paths):
        real = path if path == files.STDIO else os.path.realpath(path)
        if path in options.paths or not (outputs and Path(real).is_relative_to(outputs)):
            found.setdefault(real, path)
    if not found:
        raise _UsageError(f"no .mlir file in {', '.join(options.paths)}")
    return list(found.values())


def _run(paths: Sequence[str], options: Namespace, with_edits: bool) -> batch.Batch:
    done = batch.run(paths, options, with_edits)
    for error in done.errors.values():
        _tell(str(error))
    if done.errors and any(not run.source.config.separate for run in done.runs.values()):
        _tell("memlayout: warning: the other files go on, but are not linked with a file that has an error")
    return done


def _is_terminal(options: Namespace) -> bool:
    return getattr(options, "output", files.STDIO) == files.STDIO and os.isatty(1)


def _report(run: Run, options: Namespace) -> FileReport:
    source, analysis, path_of = run.source, run.analysis(), run.listing.explanation.narrator.path
    proofs = tuple(map(analysis.why, analysis.functions_named(options.why))) if options.why else ()
    links = [
        Link(number, path_of(twin.unit), twin.name, carries) for number, twin, carries in run.listing.links
    ]
    splices = run.splices if FORMATS[options.format].shows_edits else ()
    return FileReport(
        source.path,
        source.text,
        analysis,
        proofs,
        splices,
        source.config.normalize,
        links,
        run.listing.ignored_count,
    )


def _analyze(options: Namespace) -> int:
    format_ = FORMATS[options.format]
    if options.why and not format_.shows_proofs:
        raise _UsageError("--why goes with --format text or json")
    paths, reports = _paths(options), []
    if files.is_among(options.output, paths):
        raise _UsageError(f"the report would replace its own input, {options.output}")
    done = _run(paths, options, with_edits=format_.shows_edits)
    errors = list(done.errors.values())
    for run in done.runs.values():
        if (options.why or options.check) and not run.source.config.normalize:
            errors.append(
                InputError(
                    "--why and --check are about normalization, which is turned off", path=run.source.path
                )
            )
            _tell(str(errors[-1]))
        else:
            reports.append(_report(run, options))
    if reports and options.why and not any(report.proofs for report in reports):
        raise _UsageError(wording.no_such_function(options.why, reports))
    if reports or format_.is_always_written:
        writing.write(options.output, _rendered(reports, errors, options))
    return BAD_INPUT if errors else int(options.check and any(report.fails_check for report in reports))


def _rendered(reports: Sequence[FileReport], errors: Sequence[InputError], options: Namespace) -> str:
    if options.format == "text":
        from ..report import terminal, why

        render = why.render if options.why else terminal.render
        return render(reports, _is_terminal(options))
    renderer = import_module(f"memlayout.report.{options.format}")
    if hasattr(renderer, "cut_note") and (cut := renderer.cut_note(reports, errors)):
        _tell(f"memlayout: warning: {cut}")
    return str(renderer.render(reports, errors))


def _rewrite(options: Namespace) -> int:
    paths = _paths(options)
    if len(paths) > 1 and not (options.in_place or options.diff or options.output_dir or options.check):
        raise _UsageError("several files need --in-place, --output-dir or --diff")
    if (options.in_place or options.output_dir) and files.STDIO in paths:
        raise _UsageError(
            f"{'--in-place' if options.in_place else '--output-dir'} needs a file, not standard input"
        )
    targets = files.mirrored(options.paths, paths, options.output_dir) if options.output_dir else {}
    inputs = set(map(os.path.realpath, paths))
    if replaced := next((target for target in targets.values() if os.path.realpath(target) in inputs), None):
        raise _UsageError(f"the output would replace the input {replaced}; --in-place does that")
    if len(set(map(os.path.realpath, targets.values()))) < len(targets):
        raise _UsageError(f"links in {options.output_dir} would put two outputs into one file")
    done = _run(paths, options, with_edits=True)
    failures = list(done.errors)
    is_quiet = options.quiet or all("ML309" in run.source.config.ignore for run in done.runs.values())
    for clash in () if is_quiet else done.clashes:
        _tell(clash)
    for linked in done.linked:
        runs = {path: done.runs[path] for path in linked if path in done.runs}
        try:
            if runs and len(runs) < len(linked):
                raise InputError("it is linked to a file that has an error", path=next(iter(runs)))
            _deliver(runs, targets, options)
        except InputError as error:
            _tell(
                f"{error}{f'; none of the {len(linked)} linked files is written' if len(linked) > 1 else ''}"
            )
            failures += linked
            continue
        for run in () if options.quiet else runs.values():
            _tell(_summary(run, options))
    return BAD_INPUT if failures else int(options.check and any(run.splices for run in done.runs.values()))


def _deliver(runs: Mapping[str, Run], targets: Mapping[str, str], options: Namespace) -> None:
    as_read = {path: run.source.text for path, run in runs.items()}
    if options.diff:
        from ..report import diff

        writing.write(
            files.STDIO,
            "".join(diff.render(run.source.path, run.source.text, run.splices) for run in runs.values()),
        )
    elif options.check:
        return
    elif options.in_place:
        writing.replace_all({path: run.rewritten() for path, run in runs.items() if run.splices}, as_read)
    elif targets:
        writing.replace_all({targets[path]: run.rewritten() for path, run in runs.items()}, make_folders=True)
    else:
        for run in runs.values():
            writing.write(
                options.output, run.rewritten(), as_read if files.is_among(options.output, runs) else None
            )


def _summary(run: Run, options: Namespace) -> str:
    if options.check:
        return f"{run.source.path}: {'would change' if run.splices else 'nothing would change'}"
    return f"{run.source.path}: {wording.outcome(run.analysis(), changed=bool(run.splices))}"


def _show(options: Namespace) -> int:
    from ..report import show

    writing.write(files.STDIO, show.render(options.type, _is_terminal(options)))
    return 0


def _explain(options: Namespace) -> int:
    from ..codes import catalogue
    from ..report import explain

    code = options.code and options.code.upper()
    if code and code not in catalogue():
        raise _UsageError(f"there is no code {options.code}; `memlayout explain` lists them")
    writing.write(files.STDIO, explain.render(code, _is_terminal(options)))
    return 0


def _lsp(options: Namespace) -> int:
    try:
        from .lsp.server import serve
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pygls", "lsprotocol"):
            raise
        raise _UsageError(
            "the language server needs the 'lsp' extra: run pip install '.[lsp]' in memlayout's checkout"
        ) from None
    serve()
    return 0


_COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "analyze": _analyze,
    "rewrite": _rewrite,
    "show": _show,
    "explain": _explain,
    "lsp": _lsp,
}

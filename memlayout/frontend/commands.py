"""What each command does. Each imports only the renderers that it uses."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from .. import collector
from ..config import Config, nearest_file
from ..errors import InputError
from ..pipeline import interface
from ..pipeline.run import Run
from ..report import FileReport, Link, printable, wording
from . import batch, files, usage, writing
from .formats import FORMATS
from .usage import UsageError

BAD_INPUT = 2


def run(options: Namespace) -> int:
    try:
        return _COMMANDS[options.command](options)
    except InputError as error:
        _tell(str(error))
    except UsageError as error:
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


def _default_paths(options: Namespace) -> tuple[list[str], list[str]]:
    """What a command without a path names, and the files in that. The hooks rely on `--project`."""
    path = (options.config or nearest_file(".")) if options.project or os.isatty(0) else None
    if not (path and (patterns := Config.load(path).files)):
        named = ["."] if options.project else [files.STDIO]
        return named, list(files.expand(named))
    from .globs import Glob

    folder = Path(os.path.relpath(Path(path).parent))
    globs = {pattern: Glob.of(pattern, folder) for pattern in patterns}
    found = {pattern: glob.expand() for pattern, glob in globs.items()}
    if not any(found.values()):
        raise UsageError(f"`files` in {path} matches no .mlir file, apart from any that git ignores")
    for pattern in (pattern for pattern, paths in found.items() if not paths):
        _tell(f"memlayout: warning: {pattern} in {path} matches no .mlir file")
    named = [str(glob.base) for pattern, glob in globs.items() if found[pattern]]
    return named, [one for paths in found.values() for one in paths]


def _paths(options: Namespace) -> list[str]:
    """Two names of one file would clash with each other, so only the first counts."""
    if options.paths:
        paths = list(files.expand(options.paths))
    else:
        options.paths, paths = _default_paths(options)
    found: dict[str, str] = {}
    for path in paths:
        found.setdefault(path if path == files.STDIO else os.path.realpath(path), path)
    if not found:
        raise UsageError(f"no .mlir file in {', '.join(options.paths)}, apart from any that git ignores")
    return list(found.values())


def _targets(paths: Sequence[str], options: Namespace) -> dict[str, str]:
    """Where each input goes in `--output-dir`. A file that a folder's walk finds in there is no input."""
    folder, named = options.output_dir, set(map(os.path.realpath, options.paths))
    for path in options.paths:
        if os.path.isdir(path) and files.is_inside(path, folder):  # noqa: PTH112
            raise UsageError(f"the input folder {path} lies in the output folder {folder}; choose another")
    left_out = {one for one in paths if files.is_inside(one, folder) and os.path.realpath(one) not in named}
    targets = files.mirrored(options.paths, [one for one in paths if one not in left_out], folder)
    if not targets:
        raise UsageError(f"no .mlir file in {', '.join(options.paths)} outside the output folder {folder}")
    usage.check_targets(targets, options)
    written = set(map(os.path.realpath, targets.values()))
    for path in sorted(left_out):
        if os.path.realpath(path) not in written:
            _tell(
                f"memlayout: warning: {path} is left out, as it lies in the output folder; name it to read it"
            )
    return targets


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
        raise UsageError("--why goes with --format text or json")
    paths, reports = _paths(options), []
    usage.check_analyze(paths, options)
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
        raise UsageError(wording.no_such_function(options.why, reports))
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
    usage.check_rewrite(paths, options)
    targets = _targets(paths, options) if options.output_dir else {}
    done = _run(list(targets) or paths, options, with_edits=True)
    failures = list(done.errors)
    is_quiet = options.quiet or all("ML309" in run.source.config.ignore for run in done.runs.values())
    for clash in () if is_quiet else done.clashes:
        _tell(clash)
    for linked in done.linked:
        runs = {path: done.runs[path] for path in linked if path in done.runs}
        try:
            if runs and len(runs) < len(linked):
                raise InputError("it is linked to a file that has an error", path=next(iter(runs)))
            if not options.check and (held := _held_back(runs, done)):
                raise held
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


def _held_back(runs: Mapping[str, Run], done: batch.Batch) -> InputError | None:
    """A file that could not be read may define what these declare, or declare what they define."""
    for run in runs.values() if done.errors else ():
        unread = (path for path in done.errors if not (run.source.config.separate and path in done.separate))
        if (path := next(unread, None)) and interface.changed_symbols(run):
            return InputError(
                f"its interface would change, so it is left as it is until {files.display_name(path)} "
                "can be read; if the files are unrelated, pass --separate",
                path=run.source.path,
            )
    return None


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
        writing.replace_all(
            {path: run.rewritten_pieces() for path, run in runs.items() if run.splices}, as_read
        )
    elif targets:
        writing.replace_all(
            {targets[path]: run.rewritten_pieces() for path, run in runs.items()}, make_folders=True
        )
    elif as_read == {files.STDIO: ""} and options.output.endswith(".mlir") and _has_text(options.output):
        # This is `-o *.mlir` with one match, or a pipe whose first command failed.
        raise InputError("standard input is empty, so the file is not replaced", path=options.output)
    else:
        for run in runs.values():
            writing.write(
                options.output,
                run.rewritten_pieces(),
                as_read if files.is_among(options.output, runs) else None,
            )


def _has_text(path: str) -> bool:
    return os.path.isfile(path) and Path(path).stat().st_size > 0  # noqa: PTH113


def _summary(run: Run, options: Namespace) -> str:
    if options.check:
        return f"{run.source.path}: {'would change' if run.splices else 'nothing would change'}"
    public, declared = len(interface.changed_public(run)), len(interface.changed_declarations(run))
    return f"{run.source.path}: {wording.outcome(run.tally(), bool(run.splices), public, declared)}"


def _show(options: Namespace) -> int:
    from ..report import show

    writing.write(files.STDIO, show.render(options.type, _is_terminal(options)))
    return 0


def _explain(options: Namespace) -> int:
    from ..codes import catalogue
    from ..report import explain

    code = options.code and options.code.upper()
    if code and code not in catalogue():
        raise UsageError(f"there is no code {options.code}; `memlayout explain` lists them")
    writing.write(files.STDIO, explain.render(code, _is_terminal(options)))
    return 0


def _lsp(options: Namespace) -> int:
    try:
        from .lsp.server import serve
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pygls", "lsprotocol"):
            raise
        raise UsageError(
            "the language server needs the 'lsp' extra: run pip install '.[lsp]' in memlayout's checkout"
        ) from None
    return serve()


_COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "analyze": _analyze,
    "rewrite": _rewrite,
    "show": _show,
    "explain": _explain,
    "lsp": _lsp,
}

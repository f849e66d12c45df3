"""The command line. Only argument parsing happens before a command is chosen, so `--help` is quick."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import pairwise
from typing import NoReturn

from . import collector
from .frontend import signals
from .frontend.formats import FORMATS
from .version import VERSION

_SWITCH = argparse.BooleanOptionalAction
_SPLIT_MARKER = "--split-marker"
_LLVM_OPTION = re.compile(r"-[qj]*o[a-z0-9]*(?:[a-z0-9]=.*|-[a-z][a-z0-9-]*(?:=.*)?)", re.DOTALL)


def _op_pair(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def _job_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("expected a number")
    return int(text) or os.cpu_count() or 1


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to read").add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files or folders, or '-' for standard input. The default is standard input, "
        "or the `files` of memlayout.toml if that is a terminal",
    )
    add(
        "--project",
        action="store_true",
        help="without a PATH, read the `files` of memlayout.toml, or else the current folder",
    )
    add("--config", metavar="FILE", help="use this instead of the nearest memlayout.toml")
    add("--separate", action=_SWITCH, help="link nothing between the files")
    add(
        "--split-input-file",
        action=_SWITCH,
        help="treat each '// -----' section as its own module; =MARKER sets another marker",
    )
    add(_SPLIT_MARKER, dest="split_input_file", help=argparse.SUPPRESS)
    add(
        "-j",
        "--jobs",
        type=_job_count,
        default=1,
        metavar="N",
        help="files to work on at once; 0 is one for each core",
    )
    add("--allow-unregistered-dialect", action="store_true", help="accepted as in mlir-opt; always on")


def _add_rewrites(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to remove").add_argument
    add(
        "--target",
        choices=("bare-ptr", "emitc"),
        help="remove what this back end refuses, and report the rest",
    )
    add("--normalize", action=_SWITCH, help="normalize layouts (the default)")
    add(
        "--remove-views",
        action=_SWITCH,
        help="write uses of strided views on their bases, across calls and loops",
    )
    add(
        "--remove-aliases", action=_SWITCH, help="remove plain reshapes and casts too; implies --remove-views"
    )
    add("--fold-shapes", action=_SWITCH, help="first move constant sizes, offsets and strides into types")
    add("--decompose-tuples", action=_SWITCH, help="first split tuples into their leaves")
    add("--tuple-ops", type=_op_pair, metavar="MAKE,GET", help="the ops that make a tuple and get an element")
    add(
        "--llvm-version",
        type=int,
        metavar="N",
        help="spell new ops for this LLVM release, whatever the input shows",
    )

    add = parser.add_argument_group("choosing a layout").add_argument
    add(
        "--layout",
        action="append",
        dest="layouts",
        metavar="NAME=MAP",
        help="store a buffer in this layout, as in '@f:%%b=(i, j) -> (j, i)' or '@global=...'; repeatable",
    )
    add("--flatten", action=_SWITCH, help="give every buffer one axis; implies --remove-aliases")

    add = parser.add_argument_group("signatures that other code sees").add_argument
    add("--keep-public", action=_SWITCH, help="keep the public signatures that no other given file declares")
    add(
        "--externals",
        choices=("assume", "keep"),
        help="whether declarations change (assume, the default) or block",
    )
    add(
        "--pass-sizes",
        action=_SWITCH,
        help="let public functions and declarations gain lost sizes, offsets and strides as arguments",
    )
    add(
        "--assume-contiguous",
        action=_SWITCH,
        help="with --remove-views, take run-time strides in public signatures as a plain buffer's",
    )

    add = parser.add_argument_group("when an op is in the way").add_argument
    add(
        "--normalizable-op",
        action="append",
        default=[],
        metavar="GLOB",
        help="an op that needs only new types; repeatable",
    )
    add("--selective", action=_SWITCH, help="keep only the blocked buffers, not all in their call graph")


def _add_filters(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("findings to leave out (these never change a rewrite)").add_argument
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="CODE",
        help="leave out findings of this code; repeatable",
    )
    add("--baseline", metavar="REPORT.json", help="leave out the findings that this earlier JSON report has")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memlayout",
        description="Normalize MLIR memref layouts to the identity, and explain each one that stays.",
        epilog="Exit status: 0 done, 1 --check found something, 2 bad input or usage.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"memlayout {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    def on_files(name: str, summary: str) -> argparse.ArgumentParser:
        own = command(name, summary)
        own.usage, own.epilog = (
            "%(prog)s [OPTION ...] [PATH ...]",
            "A flag wins over its key in memlayout.toml.",
        )
        _add_inputs(own)
        return own

    analyze = on_files("analyze", "say which layouts can go, and why the others stay")
    add = analyze.add_argument_group("what to report").add_argument
    add("--format", choices=FORMATS, default="text", help="the kind of report (default: text)")
    add("--why", metavar="FUNCTION", help="print the proof of one function's verdict")
    add(
        "--check",
        action="store_true",
        help="exit with 1 if a layout stays, or a target refuses something, for a cause that is not ignored",
    )
    add("-o", "--output", default="-", metavar="FILE", help="write the report here")
    _add_rewrites(analyze)
    _add_filters(analyze)

    rewrite = on_files("rewrite", "rewrite types, signatures, calls and accesses")
    output = rewrite.add_argument_group("where to write (standard output by default)")
    add = output.add_mutually_exclusive_group().add_argument
    add("-o", "--output", default="-", metavar="FILE", help="write the result here")
    add("--in-place", action="store_true", help="replace each file, atomically")
    add("--output-dir", metavar="DIR", help="write each file here, in the same tree")
    add("--diff", action="store_true", help="print a unified diff instead")
    add = output.add_argument
    add("--check", action="store_true", help="write nothing, and exit with 1 if anything would change")
    add("-q", "--quiet", action="store_true", help="print no summary on standard error")
    _add_rewrites(rewrite)
    _add_filters(rewrite)

    command("show", "draw where a memref type puts its elements").add_argument("type", metavar="TYPE")
    explain = command("explain", "explain a diagnostic code, or list them all")
    explain.add_argument("code", nargs="?", metavar="CODE")
    lsp = command("lsp", "run the language server on standard input and output")
    lsp.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # some editors always pass it
    return parser


def _as_long_option(parser: argparse.ArgumentParser, word: str) -> str:
    """LLVM's tools take long options with one dash, which argparse would read as `-o` and a file's name."""
    name, equals, value = word.partition("=")
    if name.lstrip("-") == "split-input-file" and name[0] == "-":
        return (
            f"{_SPLIT_MARKER}={value}"
            if value
            else "--no-split-input-file"
            if equals
            else "--split-input-file"
        )
    if name == "-allow-unregistered-dialect":
        return f"-{word}"
    if _LLVM_OPTION.fullmatch(word):
        parser.error(f"unrecognized option {word}; to write to a file of that name, put a space after -o")
    return word


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = build_parser()
    words = list(sys.argv[1:] if arguments is None else arguments)
    split = words.index("--") if "--" in words and words[0] in ("analyze", "rewrite") else len(words)
    options, rest = parser.parse_known_args([_as_long_option(parser, word) for word in words[:split]])
    if (
        options.command == "rewrite"
        and options.check
        and (options.in_place or options.output_dir or options.output != "-")
    ):
        parser.error("--check writes nothing, so it takes no -o, --in-place or --output-dir")
    if hasattr(options, "paths") and all(word == "-" or not word.startswith("-") for word in rest):
        options.paths = [*options.paths, *rest, *words[split + 1 :]]  # on either side of flags
        options.input_follows_output = (options.output, *options.paths[:1]) in pairwise(words)
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = _parse(arguments)
        from .frontend import commands

        if options.command == "lsp":
            return commands.run(options)
        with collector.paused(), signals.as_exceptions():
            return commands.run(options)
    except signals.Ended as ended:
        return ended.status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141


def run_as_program() -> NoReturn:
    """The `memlayout` command. Unlike `main` it owns the process, so it need not clean up."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start an idle thread for each core
    with collector.paused() if "lsp" not in sys.argv[1:2] else nullcontext():
        status = main()
        collector.forget_all()
    sys.exit(status)

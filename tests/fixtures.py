"""The `.mlir` files that drive the tests, and ways to run the product on them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import memlayout
from memlayout import cli
from memlayout.frontend import batch

TESTS = Path(__file__).parent
ROOT = TESTS.parent
CASES = sorted((TESTS / "cases").rglob("*.mlir"))
REWRITES = sorted(path for path in (TESTS / "rewrites").glob("*.mlir") if ".fixed" not in path.suffixes)
EXAMPLES = sorted((ROOT / "examples").glob("*.mlir"))
ALL = CASES + REWRITES + EXAMPLES


def name(path):
    return f"{path.parent.name}/{path.stem}"


def read(path):
    return path.read_bytes().decode()


def header(text, key):
    found = re.search(rf"(?m)^// {key}(?![\w-]):? *(.*)$", text)
    return found[1].strip() if found else None


def passes(path, key):
    """The flags for mlir-opt in a header. `{dir}` is the file's folder."""
    return [word.replace("{dir}", str(path.parent)) for word in shlex.split(header(read(path), key) or "")]


def config_from(flags):
    options = cli.build_parser().parse_args(["rewrite", *shlex.split(flags)])
    return batch.configuration(TESTS, options)


def config_of(text):
    return config_from(header(text, "FLAGS") or "")


def files_of(example):
    """An example of several files starts each with a comment that names it."""
    _, *parts = re.split(r"(?m)^// (\w+\.mlir)\n", example)
    return dict(zip(parts[::2], parts[1::2], strict=True)) or {"": example}


def rewritten(text):
    return memlayout.normalize(text, config_of(text)).text


def llvm_reads(text):
    return header(text, "UNREGISTERED") is None and header(text, "SYNTAX") is None


def applied(text, edits):
    for edit in reversed(edits):
        text = text[: edit.range.start.offset] + edit.text + text[edit.range.end.offset :]
    return text


def command(*arguments, stdin=b"", cwd=ROOT, **options):
    """Run the command line. The result's output is text, with line ends untranslated."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    words = [sys.executable, "-m", "memlayout", *map(str, arguments)]
    done = subprocess.run(words, input=data, capture_output=True, cwd=cwd, timeout=120, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done

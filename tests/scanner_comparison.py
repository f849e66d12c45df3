"""Compare what the scanner finds with what mlir-opt reads.

usage: python tests/scanner_comparison.py FILE_OR_FOLDER...

Each `// -----` section that mlir-opt accepts is compared as written, as reprinted and in generic form.
mlir-opt gives each op and block argument its place in the input, so the two readings are matched by offset.
"""

import re
import sys
from collections import Counter
from itertools import accumulate
from pathlib import Path

import generic_form
import llvm_tools

from memlayout.errors import SourceError
from memlayout.program.outline import Outline
from memlayout.syntax.ir import LABEL

OP_NAME = re.compile(rf"{generic_form.STRING}|[\w$.]+")


def forms(text):
    return {"written": text, "reprinted": llvm_tools.opt(text), "generic": llvm_tools.generic(text)}


def without_locations(text):
    """Blank the locations that trail ops and arguments, which would replace their places in the input."""
    token = rf"{generic_form.STRING}|//.*|[=,\[<(]\s*loc\(|(?<![\w$.#@%])loc\s*\(|[()]"
    pieces, depth, kept = [], 0, 0
    for found in re.finditer(token, text):
        if depth:
            depth += (found[0][-1] == "(" and found[0][:2] != "//") - (found[0] == ")")
            if not depth:
                pieces.append(re.sub(rb"[^\n]", b" ", text[kept : found.end()].encode()).decode())
                kept = found.end()
        elif found[0].startswith("loc"):
            pieces.append(text[kept : found.start()])
            depth, kept = 1, found.start()
    return "".join(pieces) + text[kept:]


class Comparison:
    def __init__(self, text):
        """Raises Rejected if mlir-opt does not read `text`."""
        self.text = text
        self.lines = text.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        printed = llvm_tools.opt(without_locations(text), "--mlir-print-op-generic", "--mlir-print-debuginfo")
        self.spelled = {}  # mlir-opt's ops, by the offsets of their names
        self.owners = {}  # each op's offset; for one that the syntax implies, that of the op around it
        for op in generic_form.read(printed).walk():
            offset = self.offset(op.place)
            if offset not in self.spelled and self.is_named_at(op, offset):
                self.spelled[offset] = op
            else:
                offset = self.owners.get(op.parent)
            self.owners[op] = offset

    def offset(self, place):
        if not place or not place[0]:
            return None
        line, column = place
        return self.line_starts[line - 1] + len(self.lines[line - 1].encode()[: column - 1].decode())

    def is_named_at(self, op, offset):
        if offset is None or not (found := OP_NAME.match(self.text, offset)):
            return False
        return generic_form.unquoted(found[0]) in (op.name, op.name.partition(".")[2])

    def differences(self):
        """Each is an offset and a sentence."""
        try:
            outline = Outline(self.text, skim=False, tracks_plain=False)
            skimmed = Outline(self.text, skim=True, tracks_plain=False)
        except SourceError as error:
            return [(error.offset, f"refused: {error.message}")]
        found = {op.name_start: op for op in outline.ops if op.name != LABEL}
        wrong = [(at, f"missed op {op.name}") for at, op in self.spelled.items() if at not in found]
        wrong += [(at, f"invented op {op.name}") for at, op in found.items() if at not in self.spelled]
        if wrong:
            return sorted(wrong)  # the rest would only repeat these
        parts = {at: [] for at in (*found, None)}
        for op, at in self.owners.items():
            parts[at].append(op)
        for at, op in found.items():
            wrong += ((at, f"{op.name}: {what}") for what in self.op_differences(outline, op, parts[at]))
        if references(skimmed) != references(outline):
            wrong.append((0, "skimming finds other references or calls"))
        return wrong

    def op_differences(self, outline, op, parts):
        """`parts` are the op as mlir-opt has it, and then the ops that its syntax implies."""
        truth = parts[0]
        if (op.parent and op.parent.name_start) != self.owners.get(truth.parent):
            yield "it has another parent"
        if op.results and len(op.results) != truth.result_count:
            yield f"it has {truth.result_count} results"
        used = {self.source(op, *operand) for part in parts for operand in part.operands} - {None}
        seen = {source(use.value) for use in op.uses if use.value and not use.binds}
        if used != seen:
            yield f"missed uses {sorted(used - seen)}, invented uses {sorted(seen - used)}"
        named = {path for part in parts for path in part.references}
        paths = {symbol.path for symbol in op.symbols}
        if missed := named - paths:
            yield f"missed references {sorted(missed)}"
        if invented := paths - named - {(string,) for string in truth.strings}:
            yield f"invented references {sorted(invented)}"
        if op in outline.symbols and outline.name_of(op) != truth.symbol:
            yield f"it does not define @{outline.name_of(op)}"
        if op.is_function and op not in outline.symbols:
            yield f"it defines @{truth.symbol}"

    def source(self, user, definer, number):
        """An operand, in the terms of `source`. None if the text does not spell it."""
        if number is not None:
            at = self.owners[definer]
            is_yielded = definer.parent is self.spelled[user.name_start]  # by a terminator that is implied
            return (at, number) if self.spelled.get(at) is definer and not is_yielded else None
        at = self.offset(definer)
        if at is None or self.text[at] != "%":
            return None
        while user := user.parent:  # an isolated region may name its arguments after the op's operands
            for use in user.uses:
                if use.start == at and use.value:
                    return source(use.value)
        return at, -1


def source(value):
    """The name of the op and the number of a result, or the name of an argument and -1."""
    results = value.op.results
    return (value.op.name_start, results.index(value)) if value in results else (value.start, -1)


def references(outline):
    calls = {(call[0].start, call[1].start) for call in outline.calls}
    return {(symbol.start, target.start) for _, symbol, target in outline.references}, calls


def report(comparison):
    lines = []
    for offset, what in comparison.differences():
        line = comparison.text.count("\n", 0, offset)
        lines.append(f"line {line + 1}: {what}: {comparison.lines[line].strip()[:160]}")
    return lines


def sections(path):
    return re.split(r"(?m)^[ \t]*// -----.*$", path.read_text(encoding="utf-8"))


def main(arguments):
    tally = Counter()
    paths = [file for path in map(Path, arguments) for file in sorted(path.rglob("*.mlir")) or [path]]
    for path in paths:
        for number, section in enumerate(sections(path), 1):
            try:
                texts = forms(section)
            except llvm_tools.Rejected:
                tally["sections that mlir-opt rejects"] += 1
                continue
            for form, text in texts.items():
                try:
                    comparison = Comparison(text)
                except llvm_tools.Rejected:
                    tally[f"{form} sections that mlir-opt does not read back"] += 1
                    continue
                lines = report(comparison)
                tally.update({f"{form} sections": 1, f"{form} ops": len(comparison.spelled)})
                tally["sections that differ"] += bool(lines)
                for line in lines:
                    print(f"{path}, section {number}, {form}, {line}")
    print(*(f"{count:7} {what}" for what, count in sorted(tally.items())), sep="\n")
    return 1 if tally["sections that differ"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)

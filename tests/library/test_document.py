"""After any edits, a Document gives what an analysis from scratch does, and it reads only what changed."""

import random
import re

import fixtures
import llvm_tools
import pytest
from programs.generator import generate
from programs.sampling import for_seeds

import memlayout
from memlayout.pipeline import document as document_module

TEXTS = [fixtures.read(path) for path in fixtures.REWRITES + fixtures.EXAMPLES + fixtures.CASES]
TILED = "memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"


def outcome(analyze):
    try:
        return analyze()
    except memlayout.InputError as error:
        return str(error)


def random_edit(rng, text):
    """Most keep the text valid, and some change what other functions must do."""
    lines = list(re.finditer(r"(?m)^.*\n", text)) or [re.match("", text)]
    line, kind = rng.choice(lines), rng.random()
    typed = list(re.finditer(r"(%\w+): (memref<[^\n]*?>>?|!\w+)(?=[,)])[^\n]*\{\n", text))
    if kind < 0.3 and typed:
        found = rng.choice(typed)
        return found.end(), found.end(), f'"acme.op{rng.randrange(2)}"({found[1]}) : ({found[2]}) -> ()\n'
    if kind < 0.4 and (found := rng.choice([None, *re.finditer(r"func\.func (private )?", text)])):
        return found.start(), found.end(), "func.func " + "private " * (not found[1])
    if kind < 0.5 and (found := rng.choice([None, *re.finditer(r"(?m)^ *func\.func", text)])):
        return found.start(), found.start(), f"func.func private @new{rng.randrange(9)}({TILED})\n"
    if kind < 0.7:
        return line.start(), line.start(), rng.choice(["// é\n", "\n", "  ", "//"])
    if kind < 0.85:
        return line.start(), line.end(), ""
    at = rng.randrange(len(text) + 1)
    return at, min(len(text), at + rng.randrange(3)), rng.choice(["", "2", "x", "}", "@", '"'])


def check_edits(seed):
    rng = random.Random(seed)
    text = generate(seed).text if rng.random() < 0.4 else rng.choice(TEXTS)
    config = fixtures.config_of(text)
    if rng.random() < 0.3 and not re.search(r"(?m)^[#!]", text):
        text = f"module {rng.choice(['', '@outer '])}{{\n{text}\n}}\n"
    document = memlayout.Document(text, config)
    for _ in range(6):
        start, end, new = random_edit(rng, before := document.text)
        document.edit(start, end, new)
        found, expected = (
            outcome(document.analysis),
            outcome(lambda: memlayout.analyze(document.text, config)),
        )
        assert found == expected, document.text
        if isinstance(found, str):
            document.edit(start, start + len(new), before[start:end])
            continue
        for function in rng.sample(found.functions, min(2, len(found.functions))):
            assert (found.why(function), found.chain(function)) == (
                expected.why(function),
                expected.chain(function),
            )
            line = rng.randint(function.range.start.line, function.range.end.line)
            assert [found.buffer_at(line, at) for at in range(1, 90)] == [
                expected.buffer_at(line, at) for at in range(1, 90)
            ]
    if not isinstance(found, str):
        assert found.edits() == expected.edits()


def test_any_edits_give_the_analysis_from_scratch():
    print(f"{for_seeds(check_edits, examples=60)} distinct series of edits ran")


def test_only_the_changed_function_is_read_again(monkeypatch):
    functions = [f"func.func private @f0(%m: {TILED}) {{\n  return\n}}\n"]
    functions += (
        f"func.func @f{n}(%m: {TILED}) {{\n  call @f{n - 1}(%m) : ({TILED}) -> ()\n  return\n}}\n"
        for n in range(1, 30)
    )
    document = memlayout.Document("".join(functions))
    assert not document.analysis().layouts_stay
    read, original = [], document_module.read_section
    monkeypatch.setattr(
        document_module,
        "read_section",
        lambda text, *rest, **more: read.append(text) or original(text, *rest, **more),
    )
    at = document.text.index("  call @f14(")
    document.edit(at, at, f'  "acme.scan"(%m) : ({TILED}) -> ()\n')
    assert {function.status for function in document.analysis().functions} == {"blocked"}
    assert [re.findall(r"func\.func (@\w+)", text) for text in read] == [["@f15"]]


@pytest.mark.parametrize(
    "path", [path for path in fixtures.REWRITES if "global" in path.name], ids=fixtures.name
)
def test_symbols_in_generic_syntax_are_seen_from_other_ops(path):
    source = fixtures.read(path)
    text, config = (
        llvm_tools.generic(source) if fixtures.llvm_reads(source) else source,
        fixtures.config_of(source),
    )
    assert memlayout.Document(text, config).analysis() == memlayout.analyze(text, config)


def test_an_edit_outside_the_text_is_refused():
    with pytest.raises(ValueError, match="not a range"):
        memlayout.Document("").edit(0, 1, "")


def check_one_group_at_a_time(seed):
    rng, program = random.Random(seed), generate(seed)
    text, config = program.text, memlayout.Config(pass_sizes=program.pass_sizes)
    for _ in range(3):
        run = document_module.current_run(memlayout.Document(text, config))
        if buffers := run.analysis().buffers:
            text = fixtures.applied(text, run.group_edits(rng.choice(buffers)))
    llvm_tools.opt(text)
    assert llvm_tools.run(memlayout.normalize(text, config).text) == llvm_tools.run(program.erased)


def test_groups_that_are_normalized_one_at_a_time_compute_the_same():
    llvm_tools.require()
    print(f"{for_seeds(check_one_group_at_a_time, examples=6)} distinct programs ran")

"""After any edits, a Document gives what an analysis from scratch does, and it reads only what changed."""

import dataclasses
import pickle
import random
import re
from functools import partial

import fixtures
import llvm_tools
import pytest
from programs import nests, tuples, window_programs
from programs.generator import generate
from programs.sampling import for_seeds

import memlayout
from memlayout.pipeline import deciding, live, selection
from memlayout.pipeline import source as source_module
from memlayout.pipeline.run import Run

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
    plain = list(re.finditer(r"memref\.alloca?\(\)(?= : memref<\d+x\d+x[a-z]\w+>)", text))
    if kind < 0.15 and plain:
        at = rng.choice(plain).end()
        return at, at, " {memlayout.layout = affine_map<(i, j) -> (j, i)>}"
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


OPTIONS = [
    *[{}, {"remove_views": True}] * 3,
    {"remove_views": True, "pass_sizes": True, "selective": True},
    {"fold_shapes": True, "remove_views": True},
    {"decompose_tuples": True},
    {"decompose_tuples": True, "keep_public": True},
    {"remove_aliases": True},
    {"flatten": True},
    {"target": "bare-ptr"},
    {"target": "emitc"},
    {"target": "bare-ptr", "pass_sizes": True, "fold_shapes": True},
    {"target": "emitc", "flatten": True, "pass_sizes": True},
]


ASKING = dataclasses.replace(window_programs.WITH_ALIASES, request_share=0.05)
GENERATORS = [
    lambda seed: generate(seed).text,
    lambda seed: nests.generate(seed, asks=True)[0],
    lambda seed: tuples.generate(seed, named_ops=False, opaque=True).text,
    *(
        partial(window_programs.generate, style=style)
        for style in (window_programs.EVERYTHING, window_programs.WITH_ALIASES, window_programs.FOR_C, ASKING)
    ),
]


def renamed(text):
    """With symbols and aliases that no other text has."""
    aliases = set(re.findall(r"(?m)^[#!]\w+", text))
    return re.sub(r"[@#!]\w+", lambda name: name[0] + "_b" * (name[0][0] == "@" or name[0] in aliases), text)


def random_program(rng, seed):
    kind = rng.random()
    text = rng.choice(GENERATORS)(seed) if kind < 0.6 else rng.choice(TEXTS)
    if rng.random() < 0.3:
        text += renamed(rng.choice(TEXTS))
    return text, dataclasses.replace(fixtures.config_of(text), **rng.choice(OPTIONS))


def check_same(rng, found, expected):
    """Also in what an analysis answers only when it is asked."""
    assert found == expected
    for function in rng.sample(found.functions, min(2, len(found.functions))):
        assert (found.why(function), found.chain(function)) == (
            expected.why(function),
            expected.chain(function),
        )
        line = rng.randint(function.range.start.line, function.range.end.line)
        assert [found.buffer_at(line, at) for at in range(1, 90)] == [
            expected.buffer_at(line, at) for at in range(1, 90)
        ]


def check_edits(seed):
    rng = random.Random(seed)
    text, config = random_program(rng, seed)
    if rng.random() < 0.3 and not re.search(r"(?m)^[#!]", text):
        text = f"module {rng.choice(['', '@outer '])}{{\n{text}\n}}\n"
    if rng.random() < 0.15:
        text = "\n// -----\n".join([text, rng.choice([text, *TEXTS[:9]])])
        config = dataclasses.replace(config, split_input_file=True)
    if (
        config.normalize
        and rng.random() < 0.1
        and (
            found := re.search(
                r"(@\w+)\(.*\{\n(?: .*\n)*? +(%\w+) = memref.alloc\(\) : memref<\d+x\d+x\w+>", text
            )
        )
    ):
        config = dataclasses.replace(config, layouts=[f"{found[1]}:{found[2]}=(i, j) -> (j, i)"])
    document = memlayout.Document(text, config)
    for _ in range(5):
        start, end, new = random_edit(rng, before := document.text)
        document.edit(start, end, new)
        found = outcome(document.analysis)
        expected = outcome(lambda: memlayout.analyze(document.text, config))
        if isinstance(expected, str):
            assert found == expected
            document.edit(start, start + len(new), before[start:end])
        else:
            check_same(rng, found, expected)
    if not isinstance(found, str):
        assert found.edits() == expected.edits()


def spread(text, rng):
    """Each function in one of three files, with a declaration where another names it."""
    aliases = "".join(re.findall(r"(?m)^[#!].*\n", text))
    functions = re.findall(
        r"(?ms)^(?: {0,2})func\.func [^\n]*\{\n.*?^(?: {0,2})\}\n(?=\s*(?:func|//|\Z))", text
    )
    rest = "".join(re.findall(r"(?m)^memref\.global .*\n", text))
    files = dict.fromkeys("abc", "")
    homes = {function: rng.choice("abc") for function in functions}
    for function, home in homes.items():
        head = function.split("\n")[0].replace("private ", "").removesuffix("{")
        declared = re.sub(r"%\w+: ", "", head).replace("func.func ", "func.func private ") + "\n"
        symbol = re.search(r"@[^(]+\(", head)[0]
        callers = {homes[other] for other in functions if symbol in other} - {home}
        files[home] += function.replace("private ", "", 1) if callers else function
        for name in callers:
            files[name] += declared
    return {name: aliases + rest + own for name, own in files.items()}


def check_workspace(seed):
    rng = random.Random(seed)
    text, config = random_program(rng, seed)
    texts = spread(text, rng) | {"other": rng.choice(TEXTS)}
    if isinstance(outcome(lambda: memlayout.analyze_files(texts, config)), str):
        texts = {"a": text, "b": rng.choice([text, ""])}
    workspace = memlayout.Workspace(texts, config)
    for _ in range(6):
        before, name, kind = dict(workspace), rng.choice(list(texts)), rng.random()
        if name not in workspace:
            workspace[name] = texts[name]
        elif kind < 0.1 and len(workspace) > 1:
            del workspace[name]
        else:
            workspace.edit(name, *random_edit(rng, workspace[name]))
        expected = outcome(lambda: memlayout.analyze_files(dict(workspace), config))
        if isinstance(expected, str):
            assert outcome(lambda: workspace.analysis(next(iter(workspace)))) == expected
            workspace.clear()
            workspace.update(before)
            continue
        for name in workspace:
            check_same(rng, workspace.analysis(name), expected[name])
    if not isinstance(expected, str):
        assert workspace.analysis(name).edits() == expected[name].edits()


def test_any_edits_to_a_workspace_give_the_analysis_from_scratch():
    print(f"{for_seeds(check_workspace, examples=12)} distinct series of edits ran")


def test_any_edits_give_the_analysis_from_scratch():
    print(f"{for_seeds(check_edits, examples=30)} distinct series of edits ran")


@pytest.fixture
def read(monkeypatch):
    """For each text that is read, the functions that it defines."""
    found, original = [], source_module.read_section

    def read_section(draft, *rest):
        found.append(re.findall(r"(@\w+)\(%.*\{", draft.text))
        return original(draft, *rest)

    monkeypatch.setattr(source_module, "read_section", read_section)
    return found


@pytest.mark.parametrize(
    "option", ["normalize", "remove_views", "fold_shapes", "decompose_tuples", "split_input_file"]
)
def test_only_the_changed_function_is_read_again(read, option):
    functions = [f"func.func private @f0(%m: {TILED}) {{\n  return\n}}\n"]
    functions += (
        f"func.func @f{n}(%m: {TILED}) {{\n  call @f{n - 1}(%m) : ({TILED}) -> ()\n  return\n}}\n"
        for n in range(1, 30)
    )
    document = memlayout.Document("".join(functions), memlayout.Config(**{option: True}))
    assert not document.analysis().layouts_stay
    read.clear()
    at = document.text.index("  call @f14(")
    document.edit(at, at, f'  "acme.scan"(%m) : ({TILED}) -> ()\n')
    assert {function.status for function in document.analysis().functions} == {"blocked"}
    assert read == [["@f15"]]


def kernel_and_caller(number, view="memref<2xf32, strided<[1], offset: 2>>"):
    """Only the caller shows that the parameter is a view, and only it gives the base."""
    return f"""func.func private @kernel{number}(%v: {view}) -> f32 {{
      %x = affine.load %v[0] : {view}
      return %x : f32
    }}
    func.func @caller{number}(%n: index) -> f32 {{
      %m = memref.alloc() : memref<8xf32>
      %v = memref.subview %m[2] [2] [1] : memref<8xf32> to {view}
      %x = call @kernel{number}(%v) : ({view}) -> f32
      return %x : f32
    }}
    """


def test_functions_that_share_no_symbol_with_an_edit_are_not_decided_again(monkeypatch):
    document = memlayout.Document(
        "".join(map(kernel_and_caller, range(6))), memlayout.Config(remove_views=True)
    )
    document.analysis()
    decided, original = [], deciding.verdicts_on
    monkeypatch.setattr(deciding, "verdicts_on", lambda digests: decided.append(digests) or original(digests))
    at = document.text.index("%v[0]", document.text.index("@kernel3")) + 3
    document.edit(at, at + 1, "1")
    assert not document.analysis().layouts_stay
    assert [[one.summary.functions[0].name for one in digests] for digests in decided] == [
        ["kernel3", "caller3"]
    ]


def test_a_workspace_decides_again_only_what_may_link(read, monkeypatch):
    texts = {}
    for n in range(10):
        texts[f"lib{n}"] = (
            f"func.func @f{n}(%m: {TILED}) {{\n  return\n}}\nfunc.func private @own(%i: i1) {{ return }}"
        )
        texts[f"main{n}"] = f"func.func private @f{n}({TILED})"
    workspace = memlayout.Workspace(texts)
    assert not workspace.analysis("main3").layouts_stay
    decided, original = [], live.run_together
    monkeypatch.setattr(
        live,
        "run_together",
        lambda given, *rest, **more: (
            decided.append([one.path for one in given]) or original(given, *rest, **more)
        ),
    )
    at = texts["lib3"].index("  return")
    for added, functions in (
        ("\n", [[], ["@f3"], ["@own"]]),
        (f'"acme.scan"(%m) : ({TILED}) -> ()\n', [["@f3"]]),
    ):
        read.clear()
        workspace.edit("lib3", at, at, added)
        assert (workspace.analysis("main3").layouts_stay, read) == ("acme" in added, functions)
    assert decided == [["lib3", "main3"]] * 2


def test_an_analysis_of_edited_texts_can_go_to_another_process():
    workspace = memlayout.Workspace({"a": kernel_and_caller(0), "b": ""}, memlayout.Config(remove_views=True))
    workspace.edit("a", 0, 0, "\n")
    copy = pickle.loads(pickle.dumps(found := workspace.analysis("a")))
    assert (copy, copy.edits()) == (found, found.edits()) and found.edits()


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


def test_a_request_reaches_an_unranked_parameter_that_shares_no_symbol_with_it():
    text = """func.func @asks() {
      %m = memref.alloc() {memlayout.layout = affine_map<(i) -> (7 - i)>} : memref<8xf32>
      return
    }
    func.func private @takes(%u: memref<*xf32>) {
      %m = memref.cast %u : memref<*xf32> to memref<8xf32>
      return
    }
    func.func @gives(%m: memref<8xf32>) {
      %u = memref.cast %m : memref<8xf32> to memref<*xf32>
      call @takes(%u) : (memref<*xf32>) -> ()
      return
    }"""
    found = memlayout.Document(text).analysis()
    assert found == memlayout.analyze(text) and "ML322" in {one.code for one in found.diagnostics}


def test_an_edit_outside_the_text_is_refused():
    with pytest.raises(ValueError, match="not a range"):
        memlayout.Document("").edit(0, 1, "")
    with pytest.raises(TypeError, match="new text of an edit, not bytes"):
        memlayout.Document("").edit(0, 0, b"")


def check_one_group_at_a_time(seed):
    rng, program = random.Random(seed), generate(seed)
    text, config = program.text, memlayout.Config(pass_sizes=program.pass_sizes)
    for _ in range(3):
        run = Run(source_module.Source(text, config))
        if buffers := run.analysis().buffers:
            text = fixtures.applied(text, selection.with_buffer({"": run}, "", rng.choice(buffers))[""])
    llvm_tools.opt(text)
    assert llvm_tools.run(memlayout.normalize(text, config).text) == llvm_tools.run(program.erased)


def test_groups_that_are_normalized_one_at_a_time_compute_the_same():
    llvm_tools.require()
    print(f"{for_seeds(check_one_group_at_a_time, examples=6)} distinct programs ran")

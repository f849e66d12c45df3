"""Random buffers ask for random one-to-one layouts. The result is the same, or the request is refused."""

import random
import re
from dataclasses import replace

import hypothesis
import llvm_tools
import next_pass
from programs import nests, window_programs
from programs.sampling import for_seeds
from programs.window_programs import ORDINARY, WITH_ALIASES

import memlayout

REQUEST = re.compile(r"(?m)^ *(%\w+) = memref\.alloca?\(.*\)( \{memlayout\.layout = affine_map<(.*)>\}) :")


def as_flags(text):
    """The text without the requests on the allocations of `@main`, and those as `--layout` takes them."""
    main = re.search(r"(?ms)^func\.func @main.*?^\}", text)[0]
    flags = [f"@main:{name}={layout}" for name, _, layout in REQUEST.findall(main)]
    return text.replace(main, REQUEST.sub(lambda found: found[0].replace(found[2], ""), main)), flags


def cause(error):
    """A refusal without the names in it."""
    if found := re.search(r"\[(ML\d+)\]", error.message):
        op = re.search(r"\b(memref|vector|linalg|func|affine|scf|arith)\.\w+", error.message)
        return f"{found[1]} {op[0] if op else ''}"
    found = re.search(
        r"two requests differ|it is a view|not one-to-one|too complex|is -\d+ at", error.message
    )
    assert found, error
    return re.sub(r"is -\d+ at", "a negative index", found[0])


def program(seed, rng):
    style = replace(window_programs.varied(rng.choice([ORDINARY, WITH_ALIASES]), rng), request_share=0.25)
    has_nests = rng.random() < 0.25
    while True:
        own = f"{seed} {rng.random()}"
        text = nests.generate(own, asks=True)[0] if has_nests else window_programs.generate(own, style=style)
        if "memlayout.layout" in text:
            return text


def check_program(seed):
    rng = random.Random(f"options {seed}")
    text = program(seed, rng)
    twin = text  # LLVM ignores the requests
    if (expected := llvm_tools.run_if_it_lowers(twin)) is None:
        return "LLVM does not lower the input"
    flags, spelling = [], rng.random()
    if spelling < 0.2:
        text = llvm_tools.generic(text)
    elif spelling < 0.4:
        text, flags = as_flags(text)
    options = rng.choice([{}, {"remove_views": True}, {"remove_aliases": True}, {"flatten": True}])
    config = memlayout.Config(layouts=flags, **options)
    hypothesis.note(f"// {config}\n{text}")
    try:
        rewrite = memlayout.normalize(text, config)
    except memlayout.InputError as error:
        hypothesis.note(f"// {error}")
        return f"refused: {cause(error)}"
    assert "memlayout.layout" not in rewrite.text
    assert "ML320" in {one.code for one in rewrite.analysis.diagnostics}
    assert llvm_tools.run(rewrite.text) == expected
    next_pass.check(rewrite.text, twin, expected, rng)
    return "met"


def test_a_request_keeps_the_result_or_is_refused():
    def check_seed(seed):
        outcomes.add(outcome := check_program(seed))
        return outcome

    llvm_tools.require()
    outcomes = set()
    print(f"{for_seeds(check_seed, examples=20)} distinct programs ran")
    assert "met" in outcomes

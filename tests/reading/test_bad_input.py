"""Malformed text gets a located error, and runaway text a quick answer."""

import os
import random
import re
import resource

import fixtures
import pytest

import memlayout
from memlayout.report import FileReport, html, terminal

T = "memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"


def body(*ops):
    return (
        f"!t = {T}\nfunc.func private @g(!t) -> !t\nfunc.func @f(%m: !t, %i: index) {{\n"
        + "\n".join(ops)
        + "\nreturn\n}\n"
    )


def declaration(type_):
    return f"func.func private @f({type_})"


MALFORMED = [
    (f"func.func @f(%m: {T}) {{\n  return\n", "1:77", "'{' is never closed"),
    ("func.func @plain() {\n  foo.bar (%a\n}", "2:11", "'(' is never closed"),
    ("func.func @f() {\n  return\n}\n}", "4:1", "'}' closes nothing"),
    ("func.func @f(%m: memref<8xf32) {}", "1:24", "'<' is never closed"),
    ('"foo.bar"() {a = "open} : () -> ()\n"x"', "1:18", "string is never closed"),
    (f"func.func private @f({T}) ->", "1:83", "ends in the middle"),
    (body("%n").replace("return", ""), "4:1", "expected an operation"),
    (f"func.func @f(%m: {T})", "1:76", "ends in the middle"),
    ("func.func @f", "1:13", "ends in the middle"),
    (f"%m = memref.alloc() : {T}\n%n = memref.alloc(", "2:18", "'(' is never closed"),
    (f"%m = memref.alloc() : {T}\nmemref.dealloc %m", "2:18", "ends in the middle"),
    ("func.func private ", "1:18", "ends in the middle"),
    (f"{declaration(T)} -", "1:82", "ends in the middle"),
    ("func.func @main() -> i32", "1:25", "ends in the middle"),
    ("func.func private @f() -> memr", "1:31", "ends in the middle"),
    ("func.func @f() {\n  return\n}\nfu", "4:3", "ends in the middle"),
    ("func.func private @f()\nfunc.fun", "2:9", "ends in the middle"),
    ("#map = affine_m", "1:16", "ends in the middle"),
    ("#a = affine_map<(i) -> (i)>\n#b", "2:3", "ends in the middle"),
    ("memref.global @g : memref<2xi8> = uninit", "1:41", "ends in the middle"),
    ("module @m attributes {a.b}", "1:27", "ends in the middle"),
    ('"builtin.module"() ({\n})', "2:3", "ends in the middle"),
    (body("%v = affine.load %m[0] : !t>"), "4:28", "'>' closes nothing"),
    (f"func.func @f(%m: {T}>) {{\n  return\n}}", "1:75", "'>' closes nothing"),
    ("func.func private @f() attributes", "1:34", "ends in the middle"),
    ('"builtin.module"() ({\n}) : ()', "2:8", "ends in the middle"),
    ("module {\n} loc(#loc)\n", "2:7", "undefined alias #loc"),
    ("hello, world", "1:1", "expected an operation"),
    ("1 + 2", "1:1", "expected an operation"),
    ("{-# dialect_resources: {", "1:1", "'{-#' is never closed"),
    (declaration("memref<8xf32, #nothing>"), "1:36", "undefined alias #nothing"),
    (declaration("!nothing"), "1:22", "undefined type alias !nothing"),
    ("#a = #a\n" + declaration("memref<8xf32, #a>"), "1:6", "aliases nest"),
    (body("memref.dealloc %nothing : !t"), "4:16", "undefined value %nothing"),
    (body('"acme.scan"(%m#3) : (!t) -> ()'), "4:13", "undefined value %m#3"),
    (body("%v = affine.load %m[%j] : !t"), "4:21", "undefined value %j"),
    (body("call @nothing(%m) : (!t) -> ()"), "4:6", "undefined function @nothing"),
    (body("%w = memref.get_global @nothing : !t"), "4:24", "undefined global @nothing"),
    (body("cf.br ^nothing(%m : !t)"), "4:1", "undefined block ^nothing"),
    (body("%r = call @g(%i) : (!t) -> !t"), "4:14", "but index elsewhere"),
    (body("call @v(%m) : (!t) -> ()") + "memref.global @v : !t", "4:6", "undefined function @v"),
    (body("call @g(%m) : (!t) -> ()"), "4:1", "the results of @g"),
    (body("%r = call @g(%m, %i) : (!t, index) -> !t"), "4:1", "the arguments of @g"),
    (
        f"func.func private @g({T})\nfunc.func @f(%p: memref<8xf32>) {{\n"
        "call @g(%p) : (memref<8xf32>) -> ()\nreturn }",
        "3:1",
        "disagrees",
    ),
    (
        f"func.func private @g({T[:-1]}, 1>)\nfunc.func @f(%m: {T}) {{\ncall @g(%m) : ({T}) -> ()\nreturn }}",
        "3:1",
        "disagrees",
    ),
    (body('"acme.use"(%m) : (memref<8xvector<2xf32>, strided<[2]>>) -> ()'), "4:12", "%m has type"),
    (f"func.func @f(%m: {T}) -> {T} {{\n  return\n}}", "2:3", "the results of @f"),
    (body("%v = memref.load %m[%i] : memref<8xf32>"), "4:18", "%m has type memref<8xf32> here"),
    (body("%v = memref.load %m[%i, %i] : !t"), "4:18", "rank 1, but 2 subscripts"),
    (f"memref.get_global @g : {T}", "1:19", "undefined global @g"),
    (body("%a = memref.alloc(%i) : !t"), "4:1", "it has 1, not 0"),
    (
        declaration("memref<4x4xf32, affine_map<(i) -> (i)>>"),
        "1:38",
        "1 dimensions, but the memref has rank 2",
    ),
    (declaration("memref<4x4xf32, strided<[1]>>"), "1:38", "1 strides"),
    (declaration(T) + "\n\u200bfunc.func private @g()", "2:1", "stray zero width space (U+200B)"),
    (declaration(T) + "\n\ufefffunc.func private @g()", "2:1", "stray byte-order mark (U+FEFF)"),
    ("\x1b[1m" + declaration(T), "1:1", "stray terminal colour code"),
    ("\ufeff\ufeff" + declaration(T), "1:1", "stray byte-order mark"),
    ('func.func @plain() {\n  foo.bar "é" // é\n  ret\u2060urn\n}', "3:6", "stray word joiner (U+2060)"),
    (body("memref.dealloc\u00a0%m : !t"), "4:15", "stray no-break space"),
    ('"a.b"() {x = #acme.c<a <= b>} : () -> ()', "1:21", "'<' is never closed"),
    ('foo.op @a::@"b\nc"', "1:13", "string is never closed"),
    (declaration("memref<4xf32, affine_map<(i) -> (i * i)>>"), "1:57", "not affine"),
    (declaration("memref<4xf32, affine_map<(i) -> (j)>>"), "1:55", "'j' is not a dimension"),
    (declaration("memref<4xf32, affine_map<(i) -> (i +)>>"), "1:58", "malformed affine map"),
    (f"{declaration(T)}\n// -----\n{declaration(T)}", "3:19", "pass --split-input-file"),
    ("%a = foo.op\n// -----\n%a = foo.op", "3:1", "pass --split-input-file"),
    ("#m = 1\n  // -----\n#m = 2", "3:1", "pass --split-input-file"),
    ("module @m {}\n// -----\nmodule @m {}", "3:8", "pass --split-input-file"),
]


def test_decomposition_refuses_a_value_with_two_types():
    text = "func.func @f(%t: tuple<i8, i8>) -> tuple<i8> {\n  return %t : tuple<i8>\n}"
    with pytest.raises(memlayout.InputError, match="%t has type tuple<i8> here"):
        memlayout.normalize(text, memlayout.Config(decompose_tuples=True))


def test_a_mask_is_not_taken_for_the_vector_that_is_read():
    read = '%v = "vector.transfer_read"(%m, %i, %p, %mask) : (!t, index, i1, vector<2xi1>) -> i1'
    head = "func.func @f(%m: !t, %i: index, %p: i1, %mask: vector<2xi1>)"
    text = f"!t = memref<4xi1, strided<[1], offset: 1>>\n{head} {{\n  {read}\n  return\n}}"
    rewrite = memlayout.normalize(text)
    assert (rewrite.text, [diagnostic.code for diagnostic in rewrite.analysis.diagnostics]) == (
        text,
        ["ML111"],
    )


@pytest.mark.parametrize(("text", "place", "cause"), MALFORMED, ids=[cause for _, _, cause in MALFORMED])
def test_error_names_the_place_and_the_cause(text, place, cause):
    with pytest.raises(memlayout.InputError) as caught:
        memlayout.normalize(text)
    assert f"{caught.value.line}:{caught.value.column}" == place
    assert cause in caught.value.message


@pytest.mark.parametrize(
    "text",
    [
        "func.func private @f() -> i3",
        "#flag = unit",
        "#a = 1\n#b =\n#a",
        "acme.mode : fast",
        "acme.barrier",
        "!t = i64\n%i = arith.constant 0 : i8\n%c = arith.extsi %i : i8 to\n  !t",
        "%i = arith.constant 0 : i8\n%c = arith.index_cast %i : i8 to\n  index",
        f'#a = loc("{"x" * 300}/day=mon//f.py":1:1)',
        "module {} loc(unknown)",
        '"a.b"() {x = #acme<loc(#foo)>, y = #acme.in<alloc(#acme<"l1">)>} : () -> ()',
        '"a.b"() {x = #acme<[[[[[[[[loc(#foo)]]]]]]]]>} : () -> ()',
        '"a.b"() ({\n^bb0(%x: !acme.t<loc(#foo)>, %y: tuple<() -> i8>):\n}) : () -> ()',
        "acme.alloc(#fast)",
        'module {} loc(#later)\n#later = loc("a":1:1)',
        '{-# external_resources: {a: {b: "#-}"}} #-}',
        "memref.global @g : memref<2xi8> = uninitialized",
    ],
)
def test_a_whole_text_is_not_taken_for_a_cut_one(text):
    assert memlayout.normalize(text).text == text


@pytest.mark.parametrize("spaces", [(", #space", ", 1 : i64"), (", true", ", 1 : i1"), (", 0", "")])
def test_one_memory_space_may_have_several_spellings(spaces):
    first, second = (f"{T[:-1]}{space}>" for space in spaces)
    text = f"#space = 1\nfunc.func private @g({first})\n"
    text += f"func.func @f(%m: {second}) {{\n  call @g(%m) : ({second}) -> ()\n  return\n}}"
    assert not memlayout.analyze(text).layouts_stay


def numbered(template, count):
    return "".join(template.replace("NEXT", str(n + 1)).replace("THIS", str(n)) for n in range(count))


def in_map(expression):
    return declaration(f"memref<9xf32, affine_map<(i) -> ({expression})>>")


VIEW = "memref<8xf32, strided<[2]>>"
DOUBLED = f"!t0 = {T}\n" + numbered("!tNEXT = tuple<!tTHIS, !tTHIS>\n", 12)
RUNAWAY = {
    "regions": (lambda: "foo.op {" * 5000 + "}" * 5000, "regions nest"),
    "brackets": (lambda: "foo.op " + "([" * 500_000, "never closed"),
    "types": (lambda: declaration("tuple<" * 3000 + T + ">" * 3000), "nest more than"),
    "function types": (lambda: declaration("(" * 3000 + T + ") -> i1" * 3000), "nest more than"),
    "alias chain": (
        lambda: f"!t0 = {T}\n" + numbered("!tNEXT = !tTHIS\n", 5000) + declaration("!t5000"),
        "nest more than",
    ),
    "alias doubling": (
        lambda: f"!t0 = {T}\n" + numbered("!tNEXT = tuple<!tTHIS, !tTHIS>\n", 60) + declaration("!t20"),
        "too large",
    ),
    "many uses of a large alias": (
        lambda: DOUBLED + numbered("func.func private @fTHIS(!t12)\n", 500),
        "too large",
    ),
    "many uses of a large value": (
        lambda: DOUBLED + "func.func @f(%a: !t12) {\n" + "foo.op %a\n" * 2000 + "return\n}",
        "too large",
    ),
    "many uses of a long alias": (
        lambda: (
            f'!t = memref<8x!foo.t<"{"a" * 500_000}">, strided<[2]>>\n'
            + numbered("func.func private @fTHIS(!t)\n", 5000)
        ),
        "too large",
    ),
    "many uses of a wide alias": (
        lambda: (
            f"!t = {T}\n!w = tuple<{'!t, ' * 39}!t>\nfunc.func private @h(!w)\nfunc.func @f(%w: !w) {{\n"
            + "call @h(%w) : (!w) -> ()\n" * 1500
            + "return\n}"
        ),
        "no layout stays",
    ),
    "long flat call": (
        lambda: (
            body(f"call @h({'%m, ' * 11_000}%m) : ({'!t, ' * 11_000}!t) -> ()")
            + f"func.func private @h({'!t, ' * 11_000}!t)"
        ),
        "no layout stays",
    ),
    "padding with unit axes": (
        lambda: "memref.global @g : memref<2xi8, affine_map<(i) -> (i * 9000000, 0, 0, 0)>> = dense<[1, 2]>",
        "ML110",
    ),
    "splat under a long map": (
        lambda: (
            f"memref.global @g : memref<1000000xi8, affine_map<(i) -> ({numbered('i mod NEXT + ', 200)}0)>>"
            + " = dense<1>"
        ),
        "ML110",
    ),
    "assignments after comparisons": (
        lambda: body("foo.op (" + "%i < " * 30_000 + numbered(" %kTHIS = a.b ", 30_000) + ")"),
        "no layout stays",
    ),
    "symbol chain": (
        lambda: "#a0 = @s\n" + numbered("#aNEXT = [#aTHIS, @sTHIS]\n", 50_000),
        "too many symbols",
    ),
    "parentheses": (lambda: in_map("(" * 5000 + "i" + ")" * 5000), "nests more than"),
    "divisions": (lambda: in_map("i" + " floordiv 2" * 100), "nests more than"),
    "sum of divisions": (lambda: in_map(numbered("i mod NEXT + ", 1400) + "i"), "more than 256 divisions"),
    "long sum": (lambda: in_map("i + " * 100_000 + "i"), "longer than"),
    "huge constant": (lambda: in_map("i * " + "9" * 5000), "64 bits"),
    "huge size": (lambda: declaration(f"memref<{'9' * 5000}xf32, strided<[2]>>"), "63 bits"),
    "many results": (lambda: "%r:999999999999 = foo.op", "cannot have"),
    "nested remainders": (
        lambda: in_map("(" * 40 + "i" + numbered(" * 3 + i) mod 10NEXT", 40)),
        "normalized 1 buffer",
    ),
    "padded initializer": (
        lambda: "memref.global @g : memref<2xi8, strided<[999999999999]>> = dense<1>",
        "ML110",
    ),
    "wide padding": (
        lambda: f'memref.global @g : memref<2xi2048, strided<[16000000]>> = dense<"0x{"01" * 256}">',
        "ML110",
    ),
    "many padded initializers": (
        lambda: numbered(
            'memref.global @gTHIS : memref<2xi64, strided<[2000000]>> = dense<"0x0100000000000000">\n', 200
        ),
        "normalized 2 buffers; 198 layouts stay",
    ),
    "value chain": (
        lambda: body(
            "%v0 = memref.cast %m : !t to !t", numbered("%vNEXT = memref.cast %vTHIS : !t to !t\n", 5000)
        ),
        "no layout stays",
    ),
    "view chain": (
        lambda: body(
            f"%v0 = memref.alloc() : {VIEW}",
            numbered(f"%vNEXT = memref.subview %vTHIS[0] [8] [1] : {VIEW} to {VIEW}\n", 5000),
            f"%x = affine.load %v5000[3] : {VIEW}",
        ),
        "no layout stays",
    ),
    "index chain": (
        lambda: body(
            "%v0 = arith.muli %i, %i : index",
            numbered("%vNEXT = arith.muli %vTHIS, %vTHIS : index\n", 5000),
            "%x = vector.transfer_read %m[%v5000], %i : !t, vector<4xf32>",
        ),
        "ML105",
    ),
    "stray region": (lambda: body("memref.store { foo.op 1 } %m[%i] : !t"), "ML111"),
    "operand list": (lambda: body("foo.op " + "%i, " * 100_000 + "%m"), "ML101"),
    "comparisons": (lambda: body("foo.op " + "%i < " * 100_000 + "%i"), "no layout stays"),
    "quoted names": (lambda: body("foo.op " + '"a"() ' * 20_000), "no layout stays"),
    "slashes in a dialect's body": (
        lambda: body("foo.op #a.b<" + "// @g !t memref<//> " * 20_000 + ">"),
        "ML102",
    ),
    "dictionaries": (lambda: body("foo.op " + "{a = " * 50_000 + "1" + "}" * 50_000), "no layout stays"),
    "many uses of large properties": (
        lambda: f'#p = {{a = "{"a" * 500_000}"}}\n' + '"foo.op"() <#p> : () -> ()\n' * 5000,
        "too large",
    ),
    "blank space": (
        lambda: body("%v = affine.load" + " " * 1_000_000 + "%m[" + "// c\n" * 1000 + "1] : !t"),
        "no layout stays",
    ),
}


@pytest.mark.parametrize("kind", RUNAWAY)
def test_runaway_input_under_a_memory_cap(kind):
    make, outcome = RUNAWAY[kind]
    done = fixtures.command(
        "rewrite", stdin=make(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2)
    )
    assert re.search(outcome, done.stderr)
    assert done.returncode == (2 if "error:" in done.stderr else 0)


PIECE = re.compile(r"[%#!^@]?[\w.]+|\s+|.")
NOISE = [
    *'()[]{}<>,:="%#!^@?*-+\\\n0é\x00',
    "->",
    "//",
    "-1",
    "x",
    "9" * 30,
    " mod ",
    "loc(",
    "%r:2",
    "strided<",
    "symbol(",
]


def mutate(text, choose):
    pieces = PIECE.findall(re.sub(r"(?m)^\s*//.*\n", "", text))
    for _ in range(choose.randint(1, 3)):
        at, other = choose.randrange(len(pieces)), choose.randrange(len(pieces))
        alike = [
            piece
            for piece in pieces
            if piece[:1] == pieces[at][:1] or (piece[:1].isdigit() and pieces[at][:1].isdigit())
        ]
        pieces[at : at + choose.choice([1, 1, 1, 1, 0, 3])] = choose.choice(
            [
                [""],
                [choose.choice(NOISE)],
                [pieces[other]],
                pieces[other : other + 8],
                [choose.choice(alike)],
                [choose.choice(alike)],
            ]
        )
    return "".join(pieces[: choose.choice([None] * 9 + [choose.randrange(len(pieces))])])


def use_everything(text, config):
    try:
        rewrite = memlayout.normalize(text, config)
    except memlayout.InputError:
        return
    analysis = rewrite.analysis
    assert fixtures.applied(text, rewrite.edits) == rewrite.text
    for function in analysis.functions[:2]:
        assert analysis.why(function).statement.endswith(function.status)
        assert len(analysis.edits(function)) <= len(rewrite.edits)
    reports = [FileReport("a.mlir", text, analysis)]
    for page in terminal.render(reports, False), html.render(reports, []):
        assert all(diagnostic.code in page for diagnostic in analysis.diagnostics)


@pytest.mark.parametrize("path", fixtures.ALL, ids=fixtures.name)
def test_only_input_errors_escape_on_mutated_text(path):
    source, choose = (
        fixtures.read(path),
        random.Random(fixtures.name(path) + os.environ.get("MEMLAYOUT_SEED", "")),
    )
    everything = memlayout.Config(selective=True, pass_sizes=True, fold_shapes=True, decompose_tuples=True)
    for number in range(int(os.environ.get("MEMLAYOUT_EXAMPLES", "12"))):
        text = mutate(source, choose)
        try:
            use_everything(text, everything if number % 3 == 0 else fixtures.config_of(source))
        except Exception as error:
            error.add_note(text)
            raise

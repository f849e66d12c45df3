"""Give MLIR text other spaces, line breaks and comments, between the same tokens."""

import re

STRING = r'"(?:[^"\\]|\\.)*"'
SIGILS = "%#!^@"
ELEMENT = r"[su]?i[0-9]|b?f[0-9]|index|vector|memref|complex"
TOKEN = re.compile(
    rf"""//[^\n\r]* | @?{STRING} | \{{-\# | \#-\}} | -> | \.\.\. | [{SIGILS}](?:[0-9]+|[\w$.-]+)
    | 0x(?!{ELEMENT})[0-9A-Fa-f]+\b | [0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?
    | x(?=[0-9]+\s*x|[?\[!]|{ELEMENT}) | [\w$.]+ | \S""",
    re.VERBOSE,
)
COMMENTS = [
    "// %in_comment = memref.alloc() : memref<4xf32, strided<[2]>>",
    '// " } ) ] > @in_comment ^label: !type #alias',
    "// { ( [ < <= , -> :",
    "// attributes return to",
    "//" + " long" * 60,
    "//",
]


def _end_of_body(text, start):
    depth = 0
    for found in re.compile(rf"{STRING}|->|[<>]").finditer(text, start):
        depth += {"<": 1, ">": -1}.get(found[0], 0)
        if not depth:
            return found.end()
    raise ValueError(f"a dialect's body at {start} is never closed")


def tokens(text):
    """Without the comments. `#dialect.name<...>` is one token, since its spaces may be content."""
    found, position = [], 0
    while token := TOKEN.search(text, position):
        position = token.end()
        if token[0][0] in "#!" and text.startswith("<", position):
            position = _end_of_body(text, position)
        if not token[0].startswith("//"):
            found.append(text[token.start() : position])
    return found


def _may_touch(left, right):
    joins = re.match(r"[\w$.]", left[-1]) and re.match(r"[\w$.]", right)
    extends_name = left[0] in SIGILS and right[0] in "-<"
    makes_a_token = left[-1] + right[0] in ("->", "{-", "//")
    return not (joins or extends_name or makes_a_token)


def _line_break(choose):
    return "\n" + " " * choose.choice([0, 0, 2, 4])


GAPS = {
    "tight": lambda choose: "",
    "wrapped": lambda choose: choose.choice([" ", _line_break(choose)]),
    "commented": lambda choose: choose.choice(["", " ", "\t", choose.choice(COMMENTS) + _line_break(choose)]),
}


def respaced(text, style, choose):
    pieces = []
    for token in tokens(text):
        gap = GAPS[style](choose)
        pieces += [gap or ("" if not pieces or _may_touch(pieces[-1], token) else " "), token]
    return "".join(pieces)

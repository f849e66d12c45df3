"""A small reader of what `mlir-opt --mlir-print-op-generic --mlir-print-debuginfo` prints.

It is the truth that the scanner is held to, so it shares no code with the product. It relies on the printer's
layout: one op to a line, `({` at the end of a line that opens a region, and `})` at the start of its last.
"""

import re
from dataclasses import dataclass, field

STRING = r'"(?:[^"\\]|\\.)*"'
NAME = rf"@(?:[\w$.-]+|{STRING})"
OP = re.compile(rf"(?:(%[\w$.-]+)(?::(\d+))? = )?({STRING})\(([^)]*)\)")
PLACE = re.compile(r'loc\("<stdin>":(\d+):(\d+)\)$')


@dataclass(eq=False)
class Op:
    name: str
    parent: "Op | None"
    operand_names: list[str]
    result_count: int
    text: str = ""  # all but its regions
    children: list["Op"] = field(default_factory=list)
    scope: dict = field(default_factory=dict)  # the one that holds its results

    @property
    def place(self):
        return place_of(self.text)

    @property
    def operands(self):
        """For each, the op and the number of a result, or the place of a block argument and None."""
        found = []
        for name, _, number in (operand.partition("#") for operand in self.operand_names):
            op = self
            while name not in op.scope:
                op = op.parent
            source = op.scope[name]
            found.append((source, int(number or 0) if isinstance(source, Op) else None))
        return found

    @property
    def references(self):
        paths = [path for path in re.findall(rf"{STRING}|({NAME}(?:::{NAME})*)", self.text) if path]
        return {tuple(unquoted(name[1:]) for name in re.findall(NAME, path)) for path in paths}

    @property
    def symbol(self):
        found = re.search(rf"[{{ ]sym_name = ({STRING})", self.text)
        return found and unquoted(found[1])

    @property
    def strings(self):
        return {unquoted(string) for string in re.findall(STRING, self.text)}

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


def unquoted(name):
    if not name.startswith('"'):
        return name
    escape = rb"\\([0-9A-F]{2}|\\)"
    data = re.sub(escape, lambda m: m[1] if len(m[1]) == 1 else bytes([int(m[1], 16)]), name[1:-1].encode())
    return data.decode(errors="backslashreplace")


def place_of(text):
    """The line and the column of the location that ends `text`, if it points into the input."""
    found = PLACE.search(text)
    return found and (int(found[1]), int(found[2]))


def read(printed):
    """The outermost op."""
    root = last = Op("", None, [], 0)
    open_ops, scopes = [root], [{}]
    for line in map(str.strip, printed.partition("\n{-#")[0].split("\n")):
        if line == "}, {":
            scopes[-1] = {}
        elif line.startswith("})"):
            scopes.pop()
            last = open_ops.pop()
            last.text += line
        elif line.startswith("^"):
            arguments = re.split(r"[( ](%[\w$.-]+): ", line.partition("):  //")[0].removesuffix("):"))
            for name, rest in zip(arguments[1::2], arguments[2::2], strict=True):
                scopes[-1][name] = place_of(rest.removesuffix(","))
        elif found := OP.match(line):
            count = int(found[2] or 1) if found[1] else 0
            operands = found[4].split(", ") if found[4] else []
            last = Op(
                unquoted(found[3]), open_ops[-1], operands, count, line[found.end() :], scope=scopes[-1]
            )
            open_ops[-1].children.append(last)
            scopes[-1][found[1]] = last
            if line.endswith("({"):
                open_ops.append(last)
                scopes.append({})
        else:  # an unregistered dialect's attribute keeps its line breaks
            last.text += line
    return root.children[0]

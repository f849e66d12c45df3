"""Move constant operands into types, with one cast for the users that need the old type."""

from __future__ import annotations

from ..model.editor import Editor
from ..model.program import Program
from ..model.role import Folding
from ..model.writer import Operand
from ..syntax.ir import Use, Value
from . import Outcome, Remark


def fold(program: Program) -> Outcome:
    foldings: dict[Value, Folding] = {}
    for op in program.ops:
        role = program.role(op) if op.mentions and len(op.results) == 1 else None
        if role and (folding := role.fold(program)):
            foldings[op.results[0]] = folding
    types = {value: folding.new for value, folding in foldings.items()}
    editor, remarks = Editor(program), []
    for value, (old, new, _) in foldings.items():
        editor.respell((old.start, old.end), new.text)
        remarks.append(Remark("ML411", value.op, f"{value.name} becomes {new.text}"))
        needy: list[Use] = []
        for use in value.uses if new.key != old.type.key else ():
            role = program.role(use.op)
            if direct := [typed.ref for typed in (role.sharpened(types) if role else ()) if typed.use is use]:
                editor.respell((direct[0].start, direct[0].end), new.text)
            else:
                needy.append(use)
        if needy:
            source, result = Operand(value.name, new.text), Operand(f"{value.name}_cast", old.type.text)
            cast = editor.after(value.op).convert("memref.cast", source, result)
            for use in needy:
                editor.redirect(use, cast)
                remarks.append(
                    Remark("ML412", use.op, f"{use.op.name} needs {value.name} as {old.type.text}")
                )
    for folding in foldings.values():
        folding.edit_operands(editor)
    return Outcome(editor.finish(), remarks)

"""Verdicts to edits: new types everywhere, and what each op's role changes beyond them."""

from __future__ import annotations

from .model.rewriter import Rewriter
from .roles.flow import Flow
from .syntax.edits import Splice
from .verdicts import Verdicts


def rewrite(verdicts: Verdicts) -> list[Splice]:
    if not verdicts.normalizable:
        return []
    out, roles = Rewriter(verdicts.extraction.seen, verdicts.normalizable), verdicts.extraction.roles
    for role in roles if out.widener.slots else ():
        if isinstance(role, Flow):
            out.widener.name_values(role.op, role.slots)
    for role in filter(None, map(out.program.role, verdicts.extraction.described)):
        role.rewrite(out)
    for ref in map(out.program.types.ref_at, out.seen.spellings):
        if (new := out.type_at(ref)) != ref.type.text:
            out.respell((ref.start, ref.end), new)
    return out.finish()

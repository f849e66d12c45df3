"""Verdicts to edits: new types everywhere, and what each op's role changes beyond them."""

from __future__ import annotations

from .analysis.verdicts import Verdicts
from .editing.conversion import Conversion
from .roles.flow import Flow
from .syntax.splices import Splice


def rewrite(verdicts: Verdicts) -> list[Splice]:
    if not verdicts.normalizable:
        return []
    out, roles = Conversion(verdicts.extraction.seen, verdicts.normalizable), verdicts.extraction.roles
    for role in roles if out.one_to_n.bindings else ():
        if isinstance(role, Flow):
            out.one_to_n.name_values(role.op, role.bindings)
    for role in filter(None, map(out.program.role, verdicts.extraction.described)):
        role.rewrite(out)
    for ref in map(out.program.types.ref_at, out.seen.spellings):
        if (new := out.type_at(ref)) != ref.type.text:
            out.respell((ref.start, ref.end), new)
    return out.finish()

"""Put causes and remarks into words, and gather those that share a root into one diagnostic."""

from __future__ import annotations

import json
import shlex
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from ..groups.builder import Witness
from ..program.program import Program
from ..results import Diagnostic, Site
from ..syntax.ir import Op
from ..syntax.lexical import Span
from ..syntax.positions import Origin
from ..transforms import Remark
from .codes import catalogue

_UPSTREAM_DIALECTS = frozenset(
    {"acc", "affine", "amdgpu", "arith", "async", "bufferization", "builtin", "cf", "func", "gpu", "linalg"}
    | {"llvm", "memref", "nvgpu", "omp", "scf", "sparse_tensor", "tensor", "vector", "xegpu"}
)


@dataclass(eq=False)
class Finding:
    """A diagnostic in the making."""

    code: str
    op_name: str
    sites: dict[Hashable, Site] = field(default_factory=dict)
    holds: int = 0
    frees: int = 0
    chain: Sequence[Site] = ()

    def diagnostic(self) -> Diagnostic:
        entry = catalogue()[self.code]
        is_upstream = entry.upstream_help and self.op_name.partition(".")[0] in _UPSTREAM_DIALECTS
        names = {
            "op": self.op_name,
            "shell_op": shlex.quote(self.op_name),
            "quoted_op": json.dumps(self.op_name),
        }
        help_ = (entry.upstream_help if is_upstream else entry.help).format(**names)
        fix = () if is_upstream else tuple(line.format(**names) for line in entry.fix)
        sites = tuple(sorted(self.sites.values(), key=lambda site: site.range))
        return Diagnostic(
            self.code, entry.severity, sites, help_, fix, self.holds, self.frees, tuple(self.chain)
        )


class Findings:
    """The findings of one file. Several sections and several rewrites may add to one."""

    def __init__(self) -> None:
        self._findings: dict[Hashable, Finding] = {}

    def add(self, code: str, op_name: str, type_: str, site: Site) -> tuple[Finding, Site]:
        shared = {"site": site.range, "op": op_name, "type": type_, "all": None}[catalogue()[code].cause]
        finding = self._findings.setdefault((code, shared), Finding(code, op_name))
        return finding, finding.sites.setdefault(site.range, site)

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        def rank(diagnostic: Diagnostic) -> tuple[object, ...]:
            if diagnostic.severity == "note":
                return 1, diagnostic.code, diagnostic.sites[0].range
            return 0, -diagnostic.frees, -diagnostic.holds, diagnostic.sites[0].range, diagnostic.code

        return tuple(sorted((finding.diagnostic() for finding in self._findings.values()), key=rank))


@dataclass
class Narrator:
    """Speaks of one program in the user's names and at the user's lines."""

    program: Program
    origin: Origin
    findings: Findings

    def function_name(self, op: Op) -> str | None:
        return self.program.name_of(op.function) if op.function else None

    def site(self, op: Op, message: str, span: Span | None = None) -> Site:
        return Site(self.function_name(op), self.origin.range(span or op.head), message)

    def report(self, code: str, witness: Witness, buffer: str) -> tuple[Finding, Site]:
        node, op = witness.node, witness.op
        op_name = getattr(witness.fact, "op", op.name)
        message = catalogue()[code].message.format(
            op=op_name,
            buffer=buffer,
            type=node.type.text,
            symbol=f"@{self.program.name_of(op)}",
            detail=witness.detail,
        )
        return self.findings.add(code, op_name, node.type.spelling, self.site(op, message, witness.span))

    def remark(self, remark: Remark) -> None:
        self.findings.add(remark.code, remark.op.name, "", self.site(remark.op, remark.detail))

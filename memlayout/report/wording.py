"""Sentences that several reports share, and their choices of what to mention."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ..explain.listing import Tally
from ..results import Analysis, Buffer, Diagnostic, Function, Site, is_obstacle
from . import FileReport

STATUSES = ("normalizable", "partial", "blocked", "plain")


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def status_counts(analysis: Analysis) -> dict[str, int]:
    counts = Counter[str](function.status for function in analysis.functions)
    return {status: counts[status] for status in STATUSES if counts[status]}


def buffer_summary(report: FileReport) -> str:
    if not report.normalizes:
        return "Normalization is off."
    analysis = report.analysis
    total, going = len(analysis.buffers), sum(buffer.normalized for buffer in analysis.buffers)
    parts = [f"{going:,} of {count(total, 'laid-out buffer')} can be normalized."]
    if not total:
        parts = ["No layout to normalize." if analysis.functions else "Nothing to normalize."]
    if analysis.selective_gain:
        parts.append(f"--selective would free {analysis.selective_gain:,} more.")
    if verdict := readiness(analysis):
        parts.append(f"The output is {verdict}.")
    return " ".join(parts)


def readiness(analysis: Analysis | Tally) -> str:
    """The verdict of the next stage, where one was named."""
    goal = f" for {analysis.target}" if analysis.target else ""
    if not analysis.obstacles:
        return goal and f"ready{goal}"
    codes = (
        ", ".join(sorted({one.code for one in analysis.diagnostics if is_obstacle(one.code)})) or "ignored"
    )
    return f"not ready{goal}: {count(analysis.obstacles, 'thing is', 'things are')} in the way ({codes})"


def effect(diagnostic: Diagnostic) -> str:
    if not diagnostic.holds:
        return ""
    held = f"holds {count(diagnostic.holds, 'function')}"
    if diagnostic.frees == diagnostic.holds:
        return f"{held}; fixing it frees {'that one' if diagnostic.holds == 1 else 'them all'}"
    if not diagnostic.frees:
        return f"{held}, which other causes hold too"
    return f"{held}; fixing it frees {diagnostic.frees:,}, as other causes hold the rest too"


def fixes(diagnostic: Diagnostic) -> list[tuple[str, str]]:
    """Each exact fix, with where it goes."""
    return [("flag" if line.startswith("-") else "memlayout.toml", line) for line in diagnostic.fix]


def advice(diagnostic: Diagnostic) -> str:
    """The next step in one line."""
    exact = " or ".join(
        line if place == "flag" else f"{line} in {place}" for place, line in fixes(diagnostic)
    )
    return f"{diagnostic.help}: {exact}" if exact else diagnostic.help


def abridged(chain: Sequence[Site], ends: int) -> list[Site | int]:
    """The calls at both ends of a chain, with the number left out between them."""
    if len(chain) <= 2 * ends + 1:
        return list(chain)
    return [*chain[:ends], len(chain) - 2 * ends, *chain[-ends:]]


def related_calls(diagnostic: Diagnostic) -> list[Site]:
    """The calls that an editor or a code scanner links to."""
    return [call for call in abridged(diagnostic.chain, 8) if isinstance(call, Site)]


def line_of(site: Site) -> str:
    line = site.range.start.line
    return f"{site.path}:{line}" if site.path else f"line {line}"


def carries_block(functions: Sequence[Function], caller: int, callee: int) -> bool:
    """Whether blocked status came along this call, in either direction."""
    return functions[caller].via == callee or functions[callee].via == caller


def shape(sizes: Sequence[int | None]) -> str:
    return "x".join("?" if size is None else str(size) for size in sizes) or "scalar"


def padding(buffer: Buffer) -> str:
    return f"(+{count(buffer.padding_bytes, 'byte')} of padding)" if buffer.padding_bytes else ""


def by_type(buffers: Iterable[Buffer]) -> list[tuple[str, Buffer]]:
    """One buffer for each type and fate, with the names of those like it."""
    alike: dict[object, list[Buffer]] = {}
    for buffer in buffers:
        alike.setdefault((buffer.type, buffer.new_type, buffer.normalized), []).append(buffer)
    return [
        (some(list(dict.fromkeys(buffer.name for buffer in same)), 5), same[0]) for same in alike.values()
    ]


def some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


_EARLY_REWRITES = (
    ("ML401", "decomposed", "signature"),
    ("ML411", "folded", "shape"),
    ("ML322", "ranked parameters of", "function"),
    ("ML321", "copied", "function"),
)


def outcome(tally: Tally, changed: bool, public: int, declared: int) -> str:
    """What a rewrite changed and what stayed, in one line."""
    places = Counter[str]()
    for diagnostic in tally.diagnostics:
        places[diagnostic.code] += len(diagnostic.sites)
    done = [f"{verb} {count(places[code], noun)}" for code, verb, noun in _EARLY_REWRITES if places[code]]
    if tally.going:
        where = f" in {count(tally.functions, 'function')}" if tally.functions else ""
        done.append(f"normalized {count(tally.going, 'buffer')}{where}")
    parts = [", ".join(done) or ("rewritten" if changed else "nothing changed")]
    if staying := tally.staying:
        own = {
            found.code
            for found in tally.diagnostics
            if found.severity == "warning" and not is_obstacle(found.code)
        }
        codes = ", ".join(sorted(own | tally.codes))
        why = f"({codes}), and `memlayout analyze` says why" if codes else "(ignored)"
        parts.append(f"{count(staying, 'layout stays', 'layouts stay')} {why}")
    elif tally.going:
        parts.append("no layout stays")
    if places["ML403"]:
        parts.append("some tuples stay (ML403)")
    if public or declared:
        parts.append(_interface(public, declared, places["ML301"]))
    if places["ML307"]:
        parts.append(
            f"strides are assumed to be a plain buffer's in {count(places['ML307'], 'signature')} (ML307)"
        )
    if places["ML306"]:
        parts.append(f"a declared op keeps its indices in {count(places['ML306'], 'place')} (ML306)")
    if places["ML323"]:
        parts.append(f"{count(places['ML323'], 'function is', 'functions are')} no longer reentrant (ML323)")
    if tally.target and not tally.has_functions:  # A stage that fails earlier in a pipe prints nothing.
        parts.append("there is no function")
    return "; ".join(filter(None, [*parts, readiness(tally)]))


def _interface(public: int, declared: int, on_trust: int) -> str:
    kinds = (public, "public signature"), (declared, "declaration")
    changed = " and ".join(count(number, noun) for number, noun in kinds if number) + " changed"
    if not on_trust:
        return changed
    return changed + ("" if on_trust == public + declared else f", {on_trust:,}") + " on trust (ML301)"


def no_such_function(name: str, reports: Sequence[FileReport]) -> str:
    from difflib import get_close_matches

    names = {function.name for report in reports for function in report.analysis.functions}
    close = get_close_matches(name.lstrip("@"), sorted(names), 1)
    return f"there is no function @{name.lstrip('@')}" + (f"; did you mean @{close[0]}?" if close else "")


def own_codes(function: Function) -> list[str]:
    """The codes of the causes that lie in the function itself."""
    return sorted(
        {
            reason.code
            for reason in function.reasons
            if reason.range == reason.cause.range and not reason.cause.path
        }
    )

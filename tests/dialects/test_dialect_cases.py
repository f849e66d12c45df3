"""Each section of each file in `cases/`, as it is written and as mlir-opt prints it in both forms.

No layout is left, unless `// STAYS:` lists the warnings; then nothing changes.
"""

import re
import shlex
from pathlib import Path

import fixtures
import llvm_tools
import meanings
import pytest
from fixtures import header

import memlayout

FOLDER = Path(__file__).parent / "cases"
CASES = {
    f"{path.stem}-{number}": section
    for path in sorted(FOLDER.glob("*.mlir"))
    for number, section in enumerate(fixtures.read(path).split("// -----\n"))
}
FORMS = {"written": str, "printed": llvm_tools.opt, "generic": llvm_tools.generic}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", CASES)
def test_case(name, form, tmp_path):
    case = CASES[name]
    config = fixtures.config_from((header(case, "FLAGS") or "").replace("{dir}", shlex.quote(str(FOLDER))))
    text = FORMS[form](case)
    rewrite = memlayout.normalize(text, config)
    warnings = {one.code for one in rewrite.analysis.diagnostics if one.severity == "warning"}
    assert warnings == set((header(case, "STAYS") or "").split())
    if warnings:
        assert rewrite.text == text
        return
    printed = llvm_tools.opt(rewrite.text)
    assert llvm_tools.count_layouts(printed) == 0
    assert memlayout.normalize(rewrite.text, config).text == rewrite.text
    if "// CHECK" in case:
        (checks := tmp_path / "checks").write_text(case)
        llvm_tools.filecheck(checks, printed)
    if passes := header(case, "NEXT"):
        lowered = llvm_tools.opt(printed, *shlex.split(passes))
        assert re.search(header(case, "NEXT-HAS") or "", lowered)
        assert not re.search(header(case, "NEXT-NOT") or "(?!)", lowered)
    if result := header(case, "RESULT"):
        assert meanings.RUNNERS[header(case, "LOWERING")](printed) == int(result)


@pytest.mark.parametrize(
    "name", [name for name, case in CASES.items() if header(case, "RESULT") and not header(case, "NO-TWIN")]
)
def test_the_result_is_that_of_the_input(name):
    """LLVM lowers no tiled layout, so such a case runs with its layouts erased."""
    case = CASES[name]
    printed = llvm_tools.opt(case)
    if "memref.subview" not in printed:
        printed = llvm_tools.erase_layouts(printed)
    else:
        printed = re.sub(r", affine_map<[^<>]*->[^<>]*>(?=>|, \d)", "", printed)
    assert meanings.RUNNERS[header(case, "LOWERING")](printed) == int(header(case, "RESULT"))

"""What view removal is for, and that it ends on long chains."""

import fixtures
import llvm_tools
import pytest

import memlayout

VIEWS = memlayout.Config(remove_views=True)
EXAMPLE = fixtures.read(fixtures.ROOT / "examples/bufferized.mlir")
ANY = "memref<?xi64, strided<[?], offset: ?>>"


@pytest.mark.parametrize(
    "passes",
    [
        ["--convert-to-emitc"],
        ["--convert-scf-to-cf", "--convert-func-to-llvm=use-bare-ptr-memref-call-conv"],
    ],
    ids=["emitc", "bare pointers"],
)
def test_a_back_end_takes_the_program_only_without_its_views(passes):
    def is_converted(text):
        try:
            printed = llvm_tools.opt(text, "--convert-linalg-to-loops", "--lower-affine", *passes)
        except llvm_tools.Rejected:
            return False
        return (
            "func.func" not in printed
            and "func.call" not in printed
            and ("emitc" not in passes[0] or "memref" not in printed)
        )

    assert not is_converted(EXAMPLE)
    assert is_converted(memlayout.normalize(EXAMPLE, VIEWS).text)


def test_the_report_and_the_proof_name_the_form_and_what_forced_it():
    analysis = memlayout.analyze(EXAMPLE, VIEWS)
    [note] = analysis.diagnostics
    assert (
        note.message == "%tile travels as a window: memref<16x16xf32>, offset0, "
        "because %view is a part of its base (line 11)"
    )
    assert (analysis.buffers[0].form, analysis.buffers[0].new_type) == ("window", "memref<16x16xf32>")
    form = analysis.why(analysis.functions[0]).steps[0].steps[0]
    assert (form.rule, form.steps[0].steps[0].statement) == ("window-form", "source_is(window)")
    assert form.steps[0].steps[0].site.range.start.line == 11


def chain_of_views(count):
    lines = [f"%v0 = memref.cast %m : memref<{count + 5}xi64> to {ANY}"]
    for number in range(count):
        lines.append(f"%k{number} = func.call @one() : () -> index")
        lines.append(
            f"%v{number + 1} = memref.subview %v{number}[%k{number}] [%k{number}] [%k{number}] : "
            f"{ANY} to {ANY}"
        )
    return f"""func.func private @one() -> index
    func.func @f(%m: memref<{count + 5}xi64>, %i: index) -> i64 {{
      {chr(10).join(lines)}
      %x = memref.load %v{count}[%i] : {ANY}
      return %x : i64
    }}"""


def test_a_chain_of_thousands_of_views_grows_linearly():
    short, long = (memlayout.normalize(chain_of_views(count), VIEWS).text for count in (300, 3000))
    assert len(long) < 12 * len(short)  # ten times as many views, with longer names
    assert llvm_tools.count_layouts(llvm_tools.opt(long)) == 0


def test_a_window_that_moves_through_a_ring_of_calls_settles():
    count = 1500
    functions = (
        f"""func.func private @f{number}(%v: {ANY}, %n: index) {{
          %rest = memref.subview %v[1] [%n] [{1 + number % 2}] : {ANY} to {ANY}
          call @f{(number + 1) % count}(%rest, %n) : ({ANY}, index) -> ()
          return
        }}"""
        for number in range(count)
    )
    rewrite = memlayout.normalize("\n".join(functions), VIEWS)
    assert {buffer.form for buffer in rewrite.analysis.buffers} == {"window", None}
    assert llvm_tools.count_layouts(llvm_tools.opt(rewrite.text)) == 0


def test_a_view_of_itself_stays():
    text = f"func.func @f() {{\n  return\n^dead:\n  %v = memref.cast %v : {ANY} to {ANY}\n  return\n}}"
    rewrite = memlayout.normalize(text, VIEWS)
    assert (rewrite.text, [one.code for one in rewrite.analysis.diagnostics]) == (text, ["ML208"])

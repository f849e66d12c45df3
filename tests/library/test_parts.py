"""An edit to one function of a connected model reads only that function, whatever the options are."""

import gc
import re

import pytest

import memlayout
from memlayout.pipeline import fragments, stages
from memlayout.syntax.ir import Op

VIEW = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
TURNED = "affine_map<(i, j) -> (j, i)>"
KERNELS = 5


def kernel(number):
    return f"""func.func private @kernel{number}(%v: !view, %u: memref<*xf32>, %t: tuple<i1, i1>) -> !view {{
      %i = arith.constant 0 : index
      %m = memref.cast %u : memref<*xf32> to memref<2x2xf32>
      %x = memref.load %m[%i, %i] : memref<2x2xf32>
      memref.store %x, %v[%i, %i] : !view
      return %v : !view
    }}
    """


def layer(number, size):
    name, type_ = f"%b{number}_{size}", f"memref<{size}x32xf32>"
    return f"""{name} = memref.alloc() {{alignment = 64 : i64}} : {type_}
      {name}_v = memref.cast {name} : {type_} to !view
      {name}_r = call @kernel{number}({name}_v, %u, %t) : (!view, memref<*xf32>, tuple<i1, i1>) -> !view
      memref.dealloc {name} : {type_}
      """


MODEL = f"""!view = {VIEW}
#turned = {TURNED}
memref.global "private" constant @w : memref<2x2xf32> = dense_resource<weights>
{"".join(map(kernel, range(KERNELS)))}
"acme.register"() {{entry = @hook}} : () -> ()
func.func private @hook(%t: tuple<i1, i1>) {{
  return
}}
func.func @forward(%t: tuple<i1, i1>) {{
  %unused = arith.constant 0 : index
  %w = memref.get_global @w : memref<2x2xf32>
  %u = memref.cast %w : memref<2x2xf32> to memref<*xf32>
  {"".join(layer(number, size) for number in range(KERNELS) for size in (16, 32))}
  call @hook(%t) : (tuple<i1, i1>) -> ()
  return
}}
{{-# dialect_resources: {{builtin: {{weights: "0x04000000{"0000803F" * 4}"}}}} #-}}
"""
OPTIONS = {
    "default": {},
    "remove-views": {"remove_views": True},
    "remove-aliases": {"remove_aliases": True},
    "flatten": {"flatten": True},
    "bare-ptr": {"target": "bare-ptr"},
    "emitc": {"target": "emitc"},
    "flags": {"layouts": ["@forward:%b1_16=#turned"]},
    "everything": {"target": "emitc", "flatten": True, "fold_shapes": True, "decompose_tuples": True},
}


@pytest.fixture
def read(monkeypatch):
    """The functions whose bodies any stage has read. A copy counts as its original."""
    found, original = set(), stages.read_program

    def read_program(text, *rest):
        found.update(re.findall(r"func\.func (?:private )?@([a-z]+\d?)\w*\(.*\{\n", text))
        return original(text, *rest)

    monkeypatch.setattr(stages, "read_program", read_program)
    return found


def retyped(text, function):
    at = text.index("constant 0", text.index(f"@{function}(")) + len("constant ")
    return at, at + 1, "1"


@pytest.mark.parametrize("function", ["kernel3", "forward"])
@pytest.mark.parametrize("options", OPTIONS)
def test_only_the_edited_function_is_read(read, options, function):
    document = memlayout.Document(MODEL, config := memlayout.Config(**OPTIONS[options]))
    document.analysis()
    read.clear()
    document.edit(*retyped(MODEL, function))
    found = document.analysis()
    assert read == {function}
    assert found == memlayout.analyze(document.text, config)


@pytest.mark.parametrize("options", OPTIONS)
def test_only_the_edited_function_of_a_program_is_read(read, options):
    texts = {"model": MODEL, "main": "func.func private @forward(tuple<i1, i1>)"}
    workspace = memlayout.Workspace(texts, config := memlayout.Config(**OPTIONS[options]))
    workspace.edit("model", 0, 0, "\n")
    workspace.analysis("main")
    read.clear()
    workspace.edit("model", *retyped(workspace["model"], "kernel3"))
    found = {name: workspace.analysis(name) for name in workspace}
    assert read == {"kernel3"}
    assert found == memlayout.analyze_files(dict(workspace), config)


def test_the_model_needs_the_stages_that_look_past_one_function():
    found = memlayout.analyze(MODEL, memlayout.Config(**OPTIONS["everything"]))
    assert {one.code for one in found.diagnostics} >= {"ML321", "ML322", "ML323", "ML401", "ML403"}


def test_a_new_request_reads_only_the_kernel_that_it_reaches(read):
    text = MODEL.replace("{alignment = 64 : i64}", f"{{memlayout.layout = {TURNED}}}", 1)
    document = memlayout.Document(text, config := memlayout.Config(target="bare-ptr"))
    document.analysis()
    read.clear()
    at = text.index("alignment", text.index("%b2_32 ="))
    document.edit(at, at, f"memlayout.layout = {TURNED}, ")
    found = document.analysis()
    assert read == {"forward", "kernel2"}
    assert found == memlayout.analyze(document.text, config)


def test_a_half_typed_op_is_refused_without_reading_the_others(read):
    document = memlayout.Document(MODEL, config := memlayout.Config(target="emitc"))
    document.analysis()
    read.clear()
    at = MODEL.index("%v[%i, %i]", MODEL.index("@kernel3")) + len("%v[%i")
    document.edit(at, at + len(", %i"), "")
    with pytest.raises(memlayout.InputError) as found:
        document.analysis()
    assert read == {"kernel3"}
    with pytest.raises(memlayout.InputError) as expected:
        memlayout.analyze(document.text, config)
    assert (type(found.value), str(found.value)) == (memlayout.InputError, str(expected.value))


ROWS = "memref<2x4xi32, strided<[5, 1]>>"
SEEN_FROM_AFAR = {
    "a module with the name of a function": MODEL.replace(
        "memref.global", "module @kernel0 {\nmemref.global"
    ).replace("{-#", "}\n{-#"),
    "a subprogram that no op names": '#scope = #llvm.di_subprogram<name = "f">\n' + MODEL,
    "a request on the module": f"module attributes {{memlayout.layout = {TURNED}}} {{ acme.op }}",
    "a nested name that a copy would take": "func.func @other() {\nacme.call @far::@kernel0_1\nreturn\n}\n"
    + MODEL,
    "an error where no layout is": "func.func @other() {\n%x = = 3\nreturn\n}\n" + MODEL,
    "a memref inside a callee's own type": """
    func.func private @f(%p: !acme.port<memref<4x4xi8>>, %m: memref<4x4xi8>) {
      return
    }
    func.func @gives(%p: !acme.port<memref<4x4xi8>>, %m: memref<4x4xi8>) {
      call @f(%p, %m) : (!acme.port<memref<4x4xi8>>, memref<4x4xi8>) -> ()
      return
    }""",
    "padded rows across a call": f"""func.func private @rows(%m: {ROWS}, %i: index) -> vector<2x4xi32> {{
      %v = vector.load %m[%i, %i] : {ROWS}, vector<2x4xi32>
      return %v : vector<2x4xi32>
    }}
    func.func @main(%i: index) {{
      %m = memref.alloc() : {ROWS}
      %v = call @rows(%m, %i) : ({ROWS}, index) -> vector<2x4xi32>
      return
    }}""",
}


def outcome(analyze):
    try:
        return analyze()
    except memlayout.InputError as error:
        return str(error)


@pytest.mark.parametrize("options", ["default", "remove-views", "flatten"])
@pytest.mark.parametrize("case", SEEN_FROM_AFAR)
def test_what_lies_outside_a_function_counts_for_it(case, options):
    text, config = SEEN_FROM_AFAR[case], memlayout.Config(**OPTIONS[options])
    assert outcome(memlayout.Document(text, config).analysis) == outcome(
        lambda: memlayout.analyze(text, config)
    )


def test_padded_rows_keep_their_rank_across_a_call():
    found = memlayout.Document(SEEN_FROM_AFAR["padded rows across a call"]).analysis()
    assert {one.new_type for one in found.buffers} == {"memref<2x5xi32>"}


def test_old_versions_are_freed_while_another_file_is_malformed():
    workspace, counts = memlayout.Workspace({"model": MODEL, "other": "junk ("}), []
    for _ in range(3):
        for _ in range(4):
            at = workspace["model"].index("%unused")
            workspace.edit("model", at, at, " ")
            assert "other:" in outcome(lambda: workspace.analysis("model"))
        gc.collect()
        counts.append(sum(isinstance(one, Op | fragments.Fragment) for one in gc.get_objects()))
    assert counts[1] == counts[2]

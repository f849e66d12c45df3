"""`--target`: what it rewrites beyond views, and that it tells of all that the back end will refuse."""

import fixtures
import llvm_tools
import pytest

import memlayout
from memlayout import Config

EMITC, BARE = Config(target="emitc"), Config(target="bare-ptr")
BIG = "memref<256x256xf32>"


def obstacles(text, config=EMITC):
    analysis = memlayout.analyze(text, config)
    found = [
        (one.code, site) for one in analysis.diagnostics for site in one.sites if one.code.startswith("ML5")
    ]
    assert analysis.obstacles == len(found)
    return found


def scoped(type_, body=""):
    return f"%b = memref.alloc() {{alignment = 64 : i64}} : {type_}\n  {body}\n  memref.dealloc %b : {type_}"


def test_small_buffers_go_on_the_stack_and_large_ones_in_globals():
    text = f"// f\n\n// About @f.\nfunc.func @f() {{\n  {scoped(BIG)}\n  return\n}}\n"
    rewrite = memlayout.normalize(
        text + f"func.func @g() {{\n  {scoped('memref<4xf32>')}\n  return\n}}", EMITC
    )
    assert f'memref.global "private" @f_b_data : {BIG} = uninitialized\n// About @f.\n' in rewrite.text
    assert "%b = memref.alloca() : memref<4xf32>" in rewrite.text
    assert "dealloc" not in rewrite.text and "alignment" not in rewrite.text
    assert [(one.code, one.sites[0].function) for one in rewrite.analysis.diagnostics] == [("ML323", "f")]
    llvm_tools.opt(rewrite.text)


HEAP = {
    "may call itself": f"func.func @f() {{\n  {scoped(BIG, 'func.call @f() : () -> ()')}\n  return\n}}",
    "may run it twice": f"func.func @f() {{ scf.forall (%i) in (4) {{\n{scoped(BIG)}\n}}\nreturn }}",
    "called inside scf.forall": f"""func.func private @g() {{\n{scoped(BIG)}\nreturn }}
        func.func @f() {{ scf.forall (%i) in (4) {{ func.call @g() : () -> () }}\nreturn }}""",
    "--buffer-results-to-out-params": f"""func.func @f() -> {BIG} {{
        %b = memref.alloc() : {BIG}\nreturn %b : {BIG} }}""",
    "freed in @free": f"""func.func private @free(%m: {BIG}) {{\nmemref.dealloc %m : {BIG}\nreturn }}
        func.func @f() {{\n%b = memref.alloc() : {BIG}\ncall @free(%b) : ({BIG}) -> ()\nreturn }}""",
    "may keep it": f"""func.func private @keep({BIG})
        func.func @f() {{\n%b = memref.alloc() : {BIG}\ncall @keep(%b) : ({BIG}) -> ()\nreturn }}""",
    "rely on its alignment": "func.func @f() {\n"
    + scoped(BIG, f"%p = memref.extract_aligned_pointer_as_index %b : {BIG} -> index")
    + "\nreturn }",
    "may hand it to an op that relies": f"func.func @f(%c: i1, %m: {BIG}) {{\n"
    + scoped(
        BIG,
        f"%s = arith.select %c, %b, %m : {BIG}\n"
        f"%p = memref.extract_aligned_pointer_as_index %s : {BIG} -> index",
    )
    + "\nreturn }",
    "freed in @drop": f"""func.func private @drop(%m: {BIG}) {{\nmemref.dealloc %m : {BIG}\nreturn }}
        func.func @f() {{\n%b = memref.alloc() : {BIG}
        call // {"far " * 99}\n@drop(%b) {{origin = @f}} : ({BIG}) -> ()\nreturn }}""",
    "no function around it": "%b = memref.alloc() : memref<4xi32>",
}


@pytest.mark.parametrize("says", HEAP)
def test_a_buffer_that_cannot_be_a_c_array_stays_on_the_heap(says):
    assert [says in site.message for code, site in obstacles(HEAP[says]) if code == "ML505"] == [True]
    assert memlayout.normalize(HEAP[says], EMITC).text == HEAP[says]


def test_a_value_that_is_always_one_buffer_gives_way_to_it():
    type_ = "memref<4xi32>"
    text = f"""func.func private @bump(%m: {type_}, %i: index) -> {type_} {{
      %v = arith.index_cast %i : index to i32
      memref.store %v, %m[%i] : {type_}
      return %m : {type_}
    }}
    func.func @main() -> i32 {{
      %true = arith.constant true
      %b = memref.alloc() : {type_}
      %r = affine.for %i = 0 to 4 iter_args(%m = %b) -> {type_} {{
        %n = func.call @bump(%m, %i) : ({type_}, index) -> {type_}
        %s = arith.select %true, %n, %m : {type_}
        affine.yield %s : {type_}
      }}
      cf.br ^end(%r : {type_})
    ^end(%e: {type_}):
      %v = affine.load %e[3] : {type_}
      memref.dealloc %e : {type_}
      return %v : i32
    }}"""
    for source in (text, llvm_tools.generic(text)):
        rewrite = memlayout.normalize(source, EMITC)
        assert not rewrite.analysis.obstacles
        assert llvm_tools.run(rewrite.text) == llvm_tools.run(text) == 3


OUT_OF_SCOPE = {
    "in the other region of a loop": """func.func @f(%c: i1, %m: !t, %n: !t) {
      scf.while (%x = %m) : (!t) -> !t {
        scf.condition(%c) %x : !t
      } do {
      ^bb0(%y: !t):
        "acme.use"(%y) : (!t) -> ()
        scf.yield %n : !t
      }
      return
    }""",
    "where its name means another value": """func.func private @same(%a: !t) -> !t { return %a : !t }
    func.func @f(%c: i1, %i: index) {
      cf.br ^define
    ^use:
      scf.if %c {
        %w = arith.constant 0 : i32
        memref.store %w, %x[%i] : !t
      }
      return
    ^define:
      %w = memref.alloca() : !t
      %x = call @same(%w) : (!t) -> !t
      cf.br ^use
    }""",
}


@pytest.mark.parametrize("case", OUT_OF_SCOPE)
def test_no_value_gives_way_to_a_buffer_that_is_out_of_scope(case):
    text = "!t = memref<4xi32>\n" + OUT_OF_SCOPE[case]
    assert "ML506" in {code for code, _ in obstacles(text)}
    llvm_tools.opt(memlayout.normalize(text, EMITC).text)


def test_a_parameter_takes_its_rank_without_the_aliases_of_a_later_caller():
    text = """func.func private @takes(%u: memref<*xf32>) {
      %m = memref.cast %u : memref<*xf32> to memref<4xf32>
      return
    }
    !late = memref<4xf32>
    func.func @gives(%m: !late) {
      %u = memref.cast %m : !late to memref<*xf32>
      call @takes(%u) : (memref<*xf32>) -> ()
      return
    }"""
    rewritten = memlayout.normalize(text, BARE).text
    assert "@takes(%u: memref<4xf32>)" in rewritten
    llvm_tools.opt(rewritten)


def test_a_finding_in_a_copy_points_into_the_original():
    text = """func.func private @kernel(%m: memref<?xf32>, %i: index) {
      %v = vector.load %m[%i] : memref<?xf32>, vector<2xf32>
      return
    }
    func.func @f(%a: memref<4xf32>, %b: memref<8xf32>, %i: index) {
      %x = memref.cast %a : memref<4xf32> to memref<?xf32>
      %y = memref.cast %b : memref<8xf32> to memref<?xf32>
      call @kernel(%x, %i) : (memref<?xf32>, index) -> ()
      call @kernel(%y, %i) : (memref<?xf32>, index) -> ()
      return
    }"""
    assert [(code, site.range.start.line) for code, site in obstacles(text)] == [("ML507", 2)]
    assert obstacles(text, BARE) == []
    public = text.replace("private @kernel", "@kernel")
    assert [code for code, _ in obstacles(public, BARE)] == ["ML502"]
    assert memlayout.normalize(public, BARE).text == public


def test_copies_follow_chains_of_calls():
    def level(name, callee):
        call = f"call @{callee}(%m) : (memref<?xf32>) -> ()" if callee else ""
        return f"func.func private @{name}(%m: memref<?xf32>) {{\n  {call}\n  return\n}}\n"

    callers = "".join(
        f"""func.func @f{size}(%a: memref<{size}xf32>) {{
          %x = memref.cast %a : memref<{size}xf32> to memref<?xf32>
          call @outer(%x) : (memref<?xf32>) -> ()
          return
        }}\n"""
        for size in (2, 3, 4)
    )
    text = level("inner", None) + level("inner_1", None) + level("outer", "inner") + callers
    for source in (text, llvm_tools.generic(text)):
        printed = llvm_tools.opt(memlayout.normalize(source, BARE).text)
        assert printed.count("func.func private") == 7 and printed.count("?") == 1  # nothing calls @inner_1


def test_views_that_share_no_byte_become_allocations():
    def program(second):
        return f"""func.func @main() -> i32 {{
          %c0 = arith.constant 0 : index
          %at = arith.constant {second} : index
          %one = arith.constant 1 : i32
          %two = arith.constant 2 : i32
          %bytes = memref.alloc() : memref<16xi8>
          %x = memref.view %bytes[%c0][] : memref<16xi8> to memref<2xi32>
          %y = memref.view %bytes[%at][] : memref<16xi8> to memref<2xi32>
          affine.store %one, %x[1] : memref<2xi32>
          affine.store %two, %y[0] : memref<2xi32>
          %v = affine.load %x[1] : memref<2xi32>
          memref.dealloc %bytes : memref<16xi8>
          return %v : i32
        }}"""

    apart, overlapping = (memlayout.normalize(program(at), Config(remove_aliases=True)) for at in (8, 4))
    assert "memref.view" not in apart.text and llvm_tools.run(apart.text) == 1
    assert overlapping.text == program(4) and overlapping.analysis.obstacles == 2


def test_an_ignored_obstacle_is_still_counted():
    text = "func.func @f(%m: memref<?xf32>) {\n  return\n}"
    analysis = memlayout.analyze(text, Config(target="bare-ptr", ignore=["ML502"]))
    assert (analysis.diagnostics, analysis.obstacles, analysis.layouts_stay) == ((), 1, False)


def test_a_resource_is_spelled_out_and_kept_while_another_op_names_it():
    def program(other):
        return f"""memref.global "private" @w : memref<2xi32> = dense_resource<w> {{alignment = 64 : i64}}
        {other}
        {{-# dialect_resources: {{ builtin: {{ w: "0x040000000100000002000000" }} }} #-}}"""

    alone = memlayout.normalize(program(""), EMITC).text
    assert "dense<[1, 2]>\n" in llvm_tools.opt(alone) and "dialect_resources" not in alone
    shared = program("%t = arith.constant dense_resource<w> : tensor<2xi32>")
    assert "0x0400000001" in memlayout.normalize(shared, EMITC).text
    assert [code for code, _ in obstacles(program("").partition("{-#")[0])] == ["ML507"]


ROW = "memref<2xi32, strided<[1], offset: ?>>"
NOT_FOR_C = {
    "an index as its result": f"""func.func private @pick(%m: memref<8xi32>, %i: index) -> {ROW} {{
          %v = memref.subview %m[%i] [2] [1] : memref<8xi32> to {ROW}
          return %v : {ROW}
        }}
        func.func @f(%m: memref<8xi32>, %i: index) -> i32 {{
          %v = call @pick(%m, %i) : (memref<8xi32>, index) -> {ROW}
          %x = affine.load %v[1] : {ROW}
          return %x : i32
        }}""",
    "initializer of indices": """memref.global @g : memref<2xindex> = dense<[3, 4]>""",
}


@pytest.mark.parametrize("says", NOT_FOR_C)
def test_an_index_that_emitc_does_not_convert_is_an_obstacle(says):
    assert [(code, says in site.message) for code, site in obstacles(NOT_FOR_C[says])] == [("ML507", True)]
    output = memlayout.normalize(NOT_FOR_C[says], EMITC).text
    assert llvm_tools.takes(output) and not llvm_tools.takes(output, "--lower-affine", "--convert-to-emitc")


def test_a_view_that_reaches_other_bytes_keeps_its_allocation():
    text = """func.func @f(%c0: index) {
      %zero = arith.constant 0 : index
      %bytes = memref.alloc() : memref<64xi8>
      %v = memref.view %bytes[%zero][] : memref<64xi8> to memref<1xi32>
      %w = memref.reinterpret_cast %v to offset: [0], sizes: [16], strides: [1]
        : memref<1xi32> to memref<16xi32>
      %x = memref.load %w[%c0] : memref<16xi32>
      return
    }"""
    assert memlayout.normalize(text, Config(remove_aliases=True)).text == text


def test_only_the_ops_own_alignment_is_dropped():
    others = 'acme = {alignment = 4 : i64}, note = "an alignment = 8"'
    text = f"%b = memref.alloca() {{{others}, alignment = 64 : i64}} : memref<4xi32>"
    assert memlayout.normalize(text, EMITC).text == text.replace(", alignment = 64 : i64", "")


def test_a_private_function_that_another_file_declares_keeps_its_signature():
    type_ = "memref<4xi32>"
    texts = {
        "a.mlir": f"func.func private @same(%m: {type_}) -> {type_} {{\nreturn %m : {type_} }}",
        "b.mlir": f"func.func private @same({type_}) -> {type_}",
    }
    assert {name: one.text for name, one in memlayout.normalize_files(texts, EMITC).items()} == texts


def test_bare_pointers_refuse_a_returned_global():
    text = """memref.global "private" @g : memref<4xi32> = dense<1>
    func.func @f() -> memref<4xi32> {
      %g = memref.get_global @g : memref<4xi32>
      return %g : memref<4xi32>
    }"""
    assert [code for code, _ in obstacles(text, BARE)] == ["ML506"]


@pytest.mark.parametrize(
    ("making", "codes"),
    [
        ("memref.view %bytes[%zero][] : memref<8xi8> to memref<1xi32>", []),
        ("memref.view %bytes[%four][] : memref<8xi8> to memref<1xi32>", ["ML506"]),
        ("memref.load %table[] : memref<memref<1xi32>>", ["ML506"]),
    ],
)
def test_bare_pointers_refuse_a_result_that_may_not_start_its_allocation(making, codes):
    text = f"""func.func @f() -> memref<1xi32> {{
      %zero = arith.constant 0 : index
      %four = arith.constant 4 : index
      %bytes = memref.alloc() : memref<8xi8>
      %table = memref.alloc() : memref<memref<1xi32>>
      %m = {making}
      return %m : memref<1xi32>
    }}"""
    assert [code for code, _ in obstacles(text, BARE)] == codes


@pytest.mark.parametrize(
    ("name", "step", "said"), [("w", 1, ""), ("v1", 1, "to local variables"), ("w", -1, "move it up")]
)
def test_c_needs_a_global_above_its_readers_and_with_a_name_of_its_own(name, step, said):
    reader = f"func.func @f() {{\n  %g = memref.get_global @{name} : memref<4xi32>\n  return\n}}"
    text = "\n".join([f'memref.global "private" @{name} : memref<4xi32> = dense<1>', reader][::step])
    assert [said in site.message for _, site in obstacles(text)] == [True] * bool(said)
    assert memlayout.Document(text, EMITC).analysis() == memlayout.analyze(text, EMITC)


@pytest.mark.parametrize(
    ("loop", "storage"), [("scf.forall (%i) in (4)", "alloca"), ("affine.for %i = 0 to 4", "get_global")]
)
def test_a_parallel_call_in_another_file_keeps_a_buffer_out_of_a_global(loop, storage):
    texts = {
        "main": f"""func.func private @g()
            func.func @f() {{ {loop} {{ func.call @g() : () -> () }}\nreturn }}""",
        "lib": f"func.func @g() {{\n{scoped('memref<1024xi32>')}\nreturn }}",
    }
    found = memlayout.normalize_files(texts, EMITC)["lib"]
    assert f"%b = memref.{storage}" in found.text
    assert memlayout.Workspace(texts, EMITC).analysis("lib") == found.analysis


@pytest.mark.parametrize("use", ["", "%a = memref.assume_alignment %m, 64 : memref<8xi32>"])
def test_an_alignment_stays_if_another_file_may_rely_on_it(use):
    call = "func.call @g(%b) : (memref<8xi32>) -> ()"
    texts = {
        "main": f"""memref.global @w : memref<8xi32> = dense<1> {{alignment = 64 : i64}}
            func.func private @g(memref<8xi32>)
            func.func @f() {{\n{scoped("memref<8xi32>", call)}\nreturn }}""",
        "lib": f"""memref.global "private" @w : memref<8xi32>
            func.func @g(%m: memref<8xi32>) {{\n{use}\nreturn }}""",
    }
    assert memlayout.normalize_files(texts, EMITC)["main"].text.count("alignment") == 2 * bool(use)


def test_a_global_keeps_an_alignment_that_another_file_may_carry_back_to_its_own():
    texts = {
        "main": 'memref.global "private" @w : memref<8xi32>\nfunc.func private @g(memref<8xi32>)',
        "lib": """memref.global @w : memref<8xi32> = dense<1> {alignment = 64 : i64}
            func.func @g(%m: memref<8xi32>) {
              %a = memref.assume_alignment %m, 64 : memref<8xi32>
              return
            }""",
    }
    assert "{alignment = 64" in memlayout.normalize_files(texts, EMITC)["lib"].text


@pytest.mark.parametrize(("element", "allocations"), [("i16", 2), ("i24", 1)])
def test_byte_views_of_padded_elements_keep_their_allocation(element, allocations):
    text = f"""func.func @f() {{
      %zero = arith.constant 0 : index
      %twelve = arith.constant 12 : index
      %bytes = memref.alloc() : memref<64xi8>
      %a = memref.view %bytes[%zero][] : memref<64xi8> to memref<4x{element}>
      %b = memref.view %bytes[%twelve][] : memref<64xi8> to memref<4xi32>
      return
    }}"""
    assert memlayout.normalize(text, Config(remove_aliases=True)).text.count("memref.alloc") == allocations
    asking = text.replace("alloc()", "alloc() {memlayout.layout = affine_map<(i) -> (63 - i)>}")
    with pytest.raises(memlayout.InputError, match="%bytes cannot take the requested layout"):
        memlayout.normalize(asking, Config(remove_aliases=True))


def test_a_subview_that_was_expanded_to_metadata_goes_too():
    text = fixtures.read(fixtures.ROOT / "examples/bufferized.mlir")
    rewrite = memlayout.normalize(llvm_tools.opt(text, "--expand-strided-metadata"), EMITC)
    assert not rewrite.analysis.obstacles and "ML325" in {one.code for one in rewrite.analysis.diagnostics}

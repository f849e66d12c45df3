"""Valid text is read however it is spelled: in rare forms, and in those of later releases."""

import llvm_tools
import pytest

import memlayout
from memlayout.program.outline import Outline
from memlayout.syntax.cursor import Cursor

FLIP = "affine_map<(i, j) -> (j, i)>"
OLD, NEW = f"memref<2x3xi32, {FLIP}>", "memref<3x2xi32>"


def codes(text):
    return [found.code for found in memlayout.analyze(text).diagnostics]


def passed_as(first, second):
    """One value whose type is spelled as `first` and as `second`."""
    callee = f"func.func private @g(%m: {first}) {{\n  return\n}}\n"
    return f"{callee}func.func @f(%m: {second}) {{\n  call @g(%m) : ({first}) -> ()\n  return\n}}\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (OLD, f"memref<2x3xi32, strided<[9, 2]>, {FLIP}>"),
        (OLD, f"memref<002 x 3 x i032, {FLIP}, 0 : i8>"),
        (f"memref<2x3xi32, {FLIP}, 255 : i8>", f"memref<2x3xi32, {FLIP}, -1 : i8>"),
        (f"memref<2x3xi32, {FLIP}, 18446744073709551615>", f"memref<2x3xi32, {FLIP}, -1>"),
        (f"tuple<{OLD}, !llvm.ptr>", f"tuple<{OLD}, !llvm<ptr>>"),
        (f"memref<2x3xvector<[4]xi8>, {FLIP}>", f"memref<2x3xvector<[ // ]\n 04 ]xi8>, {FLIP}>"),
        (f"memref<2x3xi32, {FLIP}, #gpu.address_space< // why\n global>>",) * 2,
        (
            f"memref<2x3xi32, {FLIP}, #gpu.address_space<\n global>>",
            f"memref // <\n <2x3xi32, {FLIP}, #gpu<address_space<global>>>",
        ),
    ],
)
def test_two_spellings_of_one_type_are_rewritten_together(first, second):
    output = memlayout.normalize(passed_as(first, second)).text
    assert llvm_tools.count_layouts(llvm_tools.opt(output)) == 0


def test_two_layouts_were_composed_in_2020_and_stay():
    assert codes(f"func @f(memref<2x3xi32, {FLIP}, {FLIP}>)") == ["ML206"]


@pytest.mark.parametrize(
    ("expression", "code"),
    [
        ("i floordiv 0", "ML206"),
        ("i ceildiv 0", "ML206"),
        ("i mod (2 - 2)", "ML206"),
        ("i + 1 mod 0", "ML206"),
        ("i * 4611686018427387904 * 4", "ML204"),
        ("i + 9223372036854775807 + 9223372036854775807", "ML204"),
    ],
)
def test_a_map_without_a_value_keeps_only_its_own_layout(expression, code):
    inline = f"memref<4xf32, affine_map<(i) -> ({expression})>>"
    kept = f"#map = affine_map<(i) -> ({expression})>\n" + passed_as(inline, "memref<4xf32, #map>")
    text = f"{kept}func.func @other(%m: {OLD}) {{\n  return\n}}"
    assert llvm_tools.opt(text)
    assert (memlayout.normalize(text).text, set(codes(text))) == (text.replace(OLD, NEW), {code})


def test_a_subscript_without_a_value_blocks():
    text = (
        f"func.func @f(%m: {OLD}, %i: index) {{\n  %x = affine.load %m[%i ceildiv 0, 0] : {OLD}\n  return\n}}"
    )
    assert (memlayout.normalize(text).text, codes(text)) == (text, ["ML111"])


@pytest.mark.parametrize(
    "body", ["<http://host>", "<<=>>", "<=a>", "<a // b\n c>", "<memref<//>>", "<!nothing, #nothing, %x>"]
)
def test_a_dialect_may_put_anything_in_its_body(body):
    op = f'"a.b"() {{x = #acme.a{body}, y = #map, z = @f}} : () -> ()'
    plain = f"func.func @plain(%u: !acme.t{body}) {{\n  {op}\n  return\n}}\n"
    tiled = f"func.func @f(%m: TYPE, %u: !acme.t{body}) attributes {{x = #acme.a{body}}} {{\n  return\n}}\n"
    text = f"#map = {FLIP}\n{plain}{tiled}"
    source = text.replace("TYPE", "memref<2x3xi32, #map>")
    assert llvm_tools.opt(source)
    assert codes(source) == ["ML118"]
    declared = memlayout.Config(normalizable_ops=["a.b"])
    assert memlayout.normalize(source, declared).text == text.replace("TYPE", NEW)


def test_a_comment_in_a_type_does_not_hide_a_layout_or_show_one():
    assert codes(f"func.func private @f(!acme.future<memref // here\n <2x3xi32, {FLIP}>>)") == ["ML206"]
    assert codes(f"func.func private @f(!acme.future<i8 // not {OLD}\n>)") == []


@pytest.mark.parametrize(
    "op",
    [
        "%a = memref.alloc() alignment = 64 {acme.note} : TYPE",
        "%a = memref.alloca() alignment = 16 : TYPE",
        "%x = memref.load %m[%i, %i] alignment(4) nontemporal(true) invariant(true) : TYPE",
        "call @f(%m, %i, %g) <no_inline> : (TYPE, index, (i8) -> ()) -> ()",
        "call @f(%m, %i, %g) <arg_attrs = [{}, {}, {}], no_inline> {a.c} : (TYPE, index, (i8) -> ()) -> ()",
    ],
)
def test_properties_outside_the_dictionary_survive(op):
    text = f"func.func @f(%m: TYPE, %i: index, %g: (i8) -> ()) {{\n  {op}\n  return\n}}"
    assert memlayout.normalize(text.replace("TYPE", OLD)).text == text.replace("TYPE", NEW)


def test_a_vector_access_keeps_its_clauses():
    text = """func.func @f(%m: TYPE, %k: vector<2xi1>) {
      %c0 = arith.constant 0 : index
      %v = vector.load %m[%c0, %c0] alignment = 4 nontemporal = true {a.b} : TYPE, vector<2xi32>
      vector.maskedstore %m[%c0, %c0], %k, %v alignment = 4 : TYPE, vector<2xi1>, vector<2xi32>
      return
    }""".replace("TYPE", "memref<2x4xi32, affine_map<(i, j) -> (i, j + 1)>>")
    output = memlayout.normalize(text).text
    assert "] alignment = 4 nontemporal = true {a.b} : memref<2x5xi32>" in output
    assert "%v alignment = 4 : memref<2x5xi32>" in output


@pytest.mark.parametrize(
    "op",
    [
        "%r = vector.gather AT [%v], %k, %v alignment = 4 : TYPE, LANES, MASK, LANES into LANES",
        "vector.scatter AT [%v], %k, %v alignment = 4 : TYPE, LANES, MASK, LANES",
        "%r = vector.expandload AT, %k, %v alignment = 4 : TYPE, MASK, LANES into LANES",
        "vector.compressstore AT, %k, %v alignment = 4 : TYPE, MASK, LANES",
    ],
)
def test_a_gather_and_its_kin_keep_their_alignment(op):
    view = "memref<4xi32, strided<[1], offset: 2>>"
    text = f"""func.func @f(%m: memref<8xi32>, %i: index, %k: MASK, %v: LANES) {{
      %w = memref.subview %m[2] [4] [1] : memref<8xi32> to {view}
      {op.replace("AT", "%w[%i]").replace("TYPE", view)}
      return
    }}""".replace("MASK", "vector<2xi1>").replace("LANES", "vector<2xi32>")
    rewrite = memlayout.normalize(text, memlayout.Config(remove_views=True))
    assert not rewrite.analysis.layouts_stay
    assert "%v alignment = 4 : memref<8xi32>," in rewrite.text


@pytest.mark.parametrize(
    "call",
    ["call @f(VALUES) <arg_attrs = [NOTES]>", "call_indirect %g(VALUES) arg_attrs = [NOTES], res_attrs = []"],
)
def test_argument_attributes_outside_the_dictionary_follow_their_operands(call):
    body = call.replace("VALUES", "%t").replace("NOTES", "{a.b}")
    text = "!t = tuple<i8, i8>\nfunc.func private @f(!t)\n"
    text += f"func.func @h(%t: !t, %g: (!t) -> ()) {{\n  {body} : (!t) -> ()\n  return\n}}"
    output = memlayout.normalize(text, memlayout.Config(decompose_tuples=True)).text
    assert call.replace("VALUES", "%t_0, %t_1").replace("NOTES", "{a.b}, {a.b}") in output


def test_a_global_keeps_its_alignment():
    text = f"memref.global @g : {OLD} = dense<[[1, 2, 3], [4, 5, 6]]> alignment = 64 {{a.b}}"
    assert (
        memlayout.normalize(text).text
        == f"memref.global @g : {NEW} = dense<[[1, 4], [2, 5], [3, 6]]> alignment = 64 {{a.b}}"
    )


@pytest.mark.parametrize(
    ("columns", "data", "moved"),
    [
        (2, "00010001", "[[false, false], [true, true]]"),
        (2, "0F", '"0x0F"'),
        (2, "FF", '"0xFF"'),
        (2, "01", None),  # a splat on LLVM's main branch, and one true element before
        (2, "0A", None),
        (5, "01", '"0x01"'),
        (5, "2100", "[[true, true], [false, false], [false, false], [false, false], [false, false]]"),
    ],
)
def test_hex_bits_move_only_if_all_releases_that_read_them_agree(columns, data, moved):
    text = f'memref.global @g : memref<2x{columns}xi1, {FLIP}> = dense<"0x{data}">'
    expected = f"memref.global @g : memref<{columns}x2xi1> = dense<{moved}>" if moved else text
    assert (memlayout.normalize(text).text, codes(text)) == (expected, [] if moved else ["ML110"])


@pytest.mark.parametrize("properties", ["<{cast = 1}>", "< // why\n #properties >"])
def test_properties_in_custom_syntax_win_over_the_dictionary(properties):
    outline = Outline(
        f"#properties = {{cast = 1}}\nacme.op {properties} {{cast = 2, other = 3}} <flag>", skim=False
    )
    cursor = Cursor(outline.types, outline.ops[0])
    assert cursor.properties()
    cursor.dictionary()
    assert not cursor.properties()
    assert (cursor.attributes.integer("cast"), cursor.attributes.integer("other")) == (1, 3)


def test_a_global_takes_a_copy_of_an_initializer_behind_an_alias():
    text = f"#w = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>\nmemref.global @g : {OLD} = #w"
    assert memlayout.normalize(text).text == f"memref.global @g : {NEW} = dense<[[1, 4], [2, 5], [3, 6]]>"


def test_operand_segments_may_be_a_splat_as_llvm_15_prints_them():
    segments = "{operand_segment_sizes = dense<1> : vector<3xi32>}"
    text = f"""func.func @f(%c: i1, %t: tuple<i8, i8>, %x: i8) {{
      "cf.cond_br"(%c, %x, %x)[^one, ^one] {segments} : (i1, i8, i8) -> ()
    ^one(%y: i8):
      "cf.cond_br"(%c, %t, %x)[^two, ^one] {segments} : (i1, tuple<i8, i8>, i8) -> ()
    ^two(%u: tuple<i8, i8>):
      return
    }}"""
    output = memlayout.normalize(text, memlayout.Config(decompose_tuples=True)).text
    assert f"[^one, ^one] {segments}" in output
    assert "[^two, ^one] {operand_segment_sizes = dense<[1, 2, 1]> : vector<3xi32>}" in output


def test_a_splat_of_segments_grows_with_the_subscripts():
    tiled = "memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"
    text = f"""func.func @f(%m: {tiled}, %pad: i32, %k: vector<4xi1>) {{
      %i = arith.constant 0 : index
      %v = "vector.transfer_read"(%m, %i, %pad, %k) {{in_bounds = [true],
        operand_segment_sizes = dense<1> : vector<4xi32>, permutation_map = affine_map<(d0) -> (d0)>}}
        : ({tiled}, index, i32, vector<4xi1>) -> vector<4xi32>
      return
    }}"""
    assert "operand_segment_sizes = dense<[1, 2, 1, 1]> : vector<4xi32>" in memlayout.normalize(text).text

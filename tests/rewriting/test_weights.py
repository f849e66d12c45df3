"""What happens to the text of initializers and resources when their globals change shape."""

import os

import fixtures
import pytest

import memlayout

TURNED, NEW = "memref<2x3xi8, affine_map<(i, j) -> (j, i)>>", "memref<3x2xi8>"
IN_ORDER = "memref<2x3xi8, affine_map<(i, j) -> (i * 3 + j)>>"
OLD_BYTES, NEW_BYTES = "010203040506", "010402050306"


def section(**entries):
    lines = ",\n".join(f'      {key}: "0x10000000{data}"' for key, data in entries.items())
    return f"{{-#\n  dialect_resources: {{\n    builtin: {{\n{lines}\n    }}\n  }}\n#-}}\n"


def global_(type_, value="dense_resource<w>", name="w"):
    return f"memref.global @{name} : {type_} = {value}\n"


def rewritten(text, **options):
    return memlayout.normalize(text, memlayout.Config(**options)).text


def test_a_resource_changes_in_place_and_keeps_its_alignment():
    comment = "// w holds weights\n"
    text = comment + global_(TURNED) + section(other="FF", w=OLD_BYTES)
    assert rewritten(text) == comment + global_(NEW) + section(other="FF", w=NEW_BYTES)


def test_a_resource_of_one_zero_is_no_splat():
    text = global_("memref<1xi8, strided<[1], offset: 2>>") + section(w="00")
    assert rewritten(text) == global_("memref<3xi8>") + section(w="000000")


@pytest.mark.parametrize(
    "other",
    [
        global_("memref<6xi8>", name="v"),
        global_("memref<6xi8>", r'dense_resource<"\77">', name="v"),
        "func.func @f() {\n  %c = arith.constant dense_resource<w> : tensor<6xi8>\n  return\n}\n",
        "acme.load_blob w\n",
        '"acme.op"() {a = #acme.url<http://host>, b = #acme.blob<bytes = w>} : () -> ()\n',
    ],
)
def test_a_shared_resource_stays_and_the_global_takes_a_copy(other):
    rest = other + section(w=OLD_BYTES)
    assert rewritten(global_(TURNED) + rest) == global_(NEW, f'dense<"0x{NEW_BYTES}">') + rest


def test_a_resource_goes_with_its_last_user():
    text = global_(TURNED) + global_(TURNED, name="v") + section(w=OLD_BYTES, unused="00")
    copies = "".join(global_(NEW, f'dense<"0x{NEW_BYTES}">', name) for name in "wv")
    assert rewritten(text) == copies + section(unused="00")


def test_a_resource_behind_an_alias_is_not_changed_for_its_other_users():
    alias, rest = "#a = dense_resource<w> : tensor<2x3xi8>\n", "acme.op {a = #a}\n" + section(w=OLD_BYTES)
    text = alias + global_(TURNED, "#a") + rest
    assert rewritten(text) == alias + global_(NEW, f'dense<"0x{NEW_BYTES}">') + rest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (global_(TURNED), "not in the file"),
        (global_(TURNED, "dense_resource<__elided__>") + section(w=OLD_BYTES), "not in the file"),
        (global_(TURNED) + section(w=OLD_BYTES).replace("builtin", "acme"), "not in the file"),
        (global_(TURNED) + section(w="01"), "take 6 bytes, but its resource has 1"),
        (global_(TURNED) + section(w=OLD_BYTES + "07"), "take 6 bytes, but its resource has 7"),
        (global_(TURNED.replace("i8", "i4")) + section(w="214365"), "take 6 bytes, but its resource has 3"),
        (global_(TURNED) + section(w="01020304050é"), "not a hex string"),
        (global_(TURNED) + section(w=OLD_BYTES) * 2, "defined twice"),
        (global_(TURNED.replace("i8", "tf32")) + section(w=OLD_BYTES * 4), "size of tf32"),
        (global_(TURNED.replace("(j, i)", "(j)")) + section(w=OLD_BYTES), "two different values"),
    ],
)
def test_a_resource_that_cannot_move_is_untouched(text, cause):
    rewrite = memlayout.normalize(text)
    assert rewrite.text == text
    assert [one.code for one in rewrite.analysis.diagnostics if cause in one.message] == ["ML110"]


def test_equal_values_may_share_an_element():
    text = global_(TURNED.replace("(j, i)", "(j)"), 'dense<"0x0A0B0C0a0b0c">')
    assert rewritten(text).upper() == global_("memref<3xi8>", 'dense<"0x0A0B0C">').upper()


@pytest.mark.parametrize(
    "value", ["dense_resource<w>", "dense_resource<__elided__>", 'dense<"0x0a0B0c0D0e0F">']
)
def test_bytes_that_keep_their_order_are_not_edited(value):
    generic = (
        '"memref.global"() <{{sym_name = "v", type = {}, initial_value = {} : tensor<{}xi8>}}> : () -> ()\n'
    )
    text = global_(IN_ORDER, value) + generic.format(IN_ORDER, value, "2x3") + section(w=OLD_BYTES)
    new = global_("memref<6xi8>", value) + generic.format("memref<6xi8>", value, "6") + section(w=OLD_BYTES)
    assert rewritten(text) == new
    assert not any("dense" in edit.text for edit in memlayout.analyze(text).edits())


def test_an_address_is_exact_past_64_bits():
    type_ = f"memref<5xi8, affine_map<(i) -> ((i * {2**62 + 3}) mod 5)>>"  # which is 2 * i mod 5
    assert rewritten(global_(type_, "dense<[0, 1, 2, 3, 4]>")) == global_(
        "memref<5xi8>", "dense<[0, 3, 1, 4, 2]>"
    )


def test_each_section_has_its_own_resources():
    def parts(type_, data):
        return "// -----\n".join(global_(type_) + section(w=one) for one in (data, data.replace("0", "F")))

    assert rewritten(parts(TURNED, OLD_BYTES), split_input_file=True) == parts(NEW, NEW_BYTES)


def test_a_functions_edits_carry_its_resources_and_no_others():
    def module(first, data):
        readers = "".join(
            global_(type_, f"dense_resource<{name}>", name)
            + f"func.func @read_{name}() {{\n  %g = memref.get_global @{name} : {type_}\n  return\n}}\n"
            for name, type_ in (("w", first), ("v", TURNED))
        )
        return readers + section(v=OLD_BYTES, w=data)

    text = module(TURNED, OLD_BYTES)
    analysis = memlayout.analyze(text)
    assert fixtures.applied(text, analysis.edits(analysis.functions[0])) == module(NEW, NEW_BYTES)


def test_flattening_leaves_weights_alone_and_loads_no_numpy():
    def module(type_):
        return global_(type_) + global_(type_, f'dense<"0x{OLD_BYTES}">', "v") + section(w=OLD_BYTES)

    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = fixtures.command("rewrite", "--flatten", stdin=module("memref<2x3xi8>"), env=environment)
    assert done.stdout == module("memref<6xi8>")
    assert "memlayout.rewrite" in done.stderr and "numpy" not in done.stderr


def test_emitc_keeps_a_resource_that_another_attribute_names():
    rest = "acme.load_blob w\n" + section(w=OLD_BYTES)
    assert rewritten(global_(NEW) + rest, target="emitc") == global_(NEW, f'dense<"0x{OLD_BYTES}">') + rest


@pytest.mark.parametrize("names", ["w", "wv"])
def test_emitc_takes_the_reordered_bytes_of_a_resource(names):
    text = "".join(global_(TURNED, name=name) for name in names) + section(w=OLD_BYTES)
    new = "".join(global_(NEW, f'dense<"0x{NEW_BYTES}">', name) for name in names)
    assert rewritten(text, target="emitc") == new

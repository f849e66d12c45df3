"""The ops of onnx-mlir that need more than a line in `traits.toml`."""

from __future__ import annotations

from ..layout.shape import Form
from ..program.program import Reader
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor
from ..syntax.types import Memref
from .common import declared


def _memset(cursor: Cursor) -> Role:
    """On the new type it sets the padding too, which only `delayed = true` asks for."""
    if cursor.op.generic:
        types = cursor.generic().inputs.types[:1]
    else:
        cursor.separated(cursor.use)
        types = [cursor.colon_type().type]
    is_delayed = "delayed" in cursor.attributes and cursor.attributes.value("delayed").strip() == "true"
    forms = [one.form for one in types if isinstance(one, Memref) and one.is_laid_out]
    if not is_delayed and any(isinstance(form, Form) and not form.is_gap_free for form in forms):
        raise Unreadable("without `delayed = true` it must not set the padding, so lower it first")
    return declared.normalizable(Cursor(cursor.types, cursor.op))


OPS: dict[str, Reader] = {
    "krnl.memset": _memset,
    # It counts from the start of the buffer that it is given, so a view's base is no stand-in.
    "krnl.get_linear_offset_index": declared.indexed(is_affine=True, takes_views=False),
}

"""The func dialect, and block labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..program.program import Reader
from ..roles.flow import Call, Exit, FunctionOp, Label, WholeType
from ..roles.role import Role
from ..syntax.attributes import Unreadable
from ..syntax.cursor import Cursor, Signature
from ..syntax.ir import LABEL, Op, SymbolRef
from ..syntax.lists import Binding, Entry, Listing, TypeRef, make_bindings
from ..syntax.types import FunctionType
from .common import control


def _entries(listing: Listing | None) -> Sequence[Entry] | None:
    return listing.entries if listing else None


def label(cursor: Cursor) -> Label:
    arguments = cursor.listing(cursor.parameter) if cursor.peek_any("(") else Listing([])
    arguments.vanishes = cursor.op.name_end, cursor.last
    return Label(cursor.op, make_bindings(cursor.op, arguments.types, arguments.entries), [arguments])


def function(cursor: Cursor, terminator: str, after_signature: Callable[[], object] = tuple) -> FunctionOp:
    op, attributes = cursor.op, cursor.attributes
    if op.generic:
        cursor.generic()
        cursor.position = attributes.span(attributes.type_name)[0]
        if not op.start < cursor.position < op.end:
            raise Unreadable("its type is an attribute alias")
        signature, visibility = cursor.signature(), ""
        extras = [
            Listing([Entry(*span) for span in attributes.elements(name)]) if name in attributes else None
            for name in ("arg_attrs", "res_attrs")
        ]
    else:
        visibility = next((word for word in ("private", "public", "nested") if cursor.take(word)), "")
        cursor.symbol()
        inputs, outputs = cursor.listing(cursor.parameter), cursor.arrow_types()
        after_signature()
        if cursor.take("attributes"):
            cursor.dictionary()
        cursor.skip_rest()
        extras = [None, None]
        signature = Signature(None, inputs.types, outputs.types, inputs, outputs)
    parameters = make_bindings(op, signature.inputs, _entries(signature.input_listing), _entries(extras[0]))
    results = make_bindings(op, signature.results, _entries(signature.result_listing), _entries(extras[1]))
    return FunctionOp(
        op,
        parameters + results,
        [listing for listing in (signature.input_listing, signature.result_listing, *extras) if listing],
        wholes=_aliased(signature, parameters + results),
        entries={0: parameters},
        exits={0: Exit(terminator, results)},
        parameters=parameters,
        results=results,
        has_c_interface="llvm.emit_c_interface" in attributes,
        is_private="private" in (visibility or attributes.value("sym_visibility")),
    )


def _aliased(signature: Signature, bindings: Sequence[Binding]) -> list[WholeType]:
    return (
        [WholeType(signature.ref, bindings, respelled=True)]
        if signature.ref and not signature.input_listing
        else []
    )


def direct_call(cursor: Cursor) -> Role:
    return _call(cursor, is_direct=True)


def _call(cursor: Cursor, is_direct: bool = False) -> Role:
    op = cursor.op
    if op.generic:
        generic = cursor.generic()
        function = None if is_direct else generic.typed(0)
        callee = cursor.symbol_attribute("callee") if is_direct else None
        arguments = control.operand_bindings(op, generic, int(not is_direct))
        results = make_bindings(op, generic.results.types, generic.results.entries, results=True)
        listings = [generic.operands, generic.inputs, generic.results]
        wholes = [WholeType(function.ref, arguments + results, True, function.use)] if function else []
        if function and function.ref.type.key != (
            len(arguments),
            tuple(s.type.key for s in arguments + results),
        ):
            raise Unreadable("its operands are not those of its callee's type")
    else:
        callee, holder = (cursor.symbol(), None) if is_direct else (None, cursor.use())
        operands = cursor.listing(cursor.use_entry)
        cursor.listed_properties()
        cursor.clauses("arg_attrs", "res_attrs")
        cursor.dictionary()
        if is_direct:
            cursor.refuse_overrides("callee")
        cursor.expect(":")
        signature = cursor.signature()
        cursor.finish()
        arguments = make_bindings(op, signature.inputs, _entries(signature.input_listing), operands.entries)
        results = make_bindings(op, signature.results, _entries(signature.result_listing), results=True)
        listings = [
            listing for listing in (operands, signature.input_listing, signature.result_listing) if listing
        ]
        assert signature.ref
        wholes = [WholeType(signature.ref, arguments + results, not signature.input_listing, holder)]
    listings += _call_attributes(cursor, arguments, results)
    return Call(
        op, arguments + results, listings, (), wholes, callee=callee, arguments=arguments, results=results
    )


def _call_attributes(
    cursor: Cursor, arguments: Sequence[Binding], results: Sequence[Binding]
) -> list[Listing]:
    listings = []
    for name, bindings in (("arg_attrs", arguments), ("res_attrs", results)):
        if name in cursor.attributes and len(spans := cursor.attributes.elements(name)) == len(bindings):
            listings.append(Listing([Entry(*span) for span in spans]))
            for binding, entry in zip(bindings, listings[-1].entries, strict=True):
                binding.entries += (entry,)
    return listings


def function_value(cursor: Cursor) -> Role:
    op = cursor.op
    if op.generic:
        ref = cursor.generic().result()
        callee = cursor.symbol_attribute("value")
    else:
        cursor.dictionary()
        callee, ref = cursor.symbol(), cursor.colon_type()
        cursor.finish()
        cursor.refuse_overrides("value")
    return _address_of(op, callee, ref)


def _address_of(op: Op, callee: SymbolRef, ref: TypeRef) -> Call:
    if not isinstance(ref.type, FunctionType) or len(op.results) > 1:
        raise Unreadable("expected a function type")
    bindings, split = make_bindings(op, ref.type.parts), ref.type.input_count
    whole = WholeType(ref, bindings, True, next(iter(op.results), None))
    return Call(
        op, bindings, wholes=[whole], callee=callee, arguments=bindings[:split], results=bindings[split:]
    )


OPS: dict[str, Reader] = {
    LABEL: label,
    "func.func": lambda cursor: function(cursor, "func.return"),
    "func.return": control.terminator("func.return"),
    "func.call": direct_call,
    "func.call_indirect": _call,
    "func.constant": function_value,
}

"""What LSP 3.17 asks of every server, where pygls does something else."""

from __future__ import annotations

from enum import Enum, EnumType
from typing import Any, NamedTuple

from lsprotocol import types as lsp
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol, default_converter


class _Malformed(NamedTuple):
    """A request whose parameters do not fit its method."""

    id: int | str
    method: str


def _member_or_value(value: object, kind: type[Enum]) -> object:
    return next((member for member in kind if member.value == value), value)


def tolerant_converter() -> Any:
    """LSP asks that a value of an enumeration from a later version be ignored."""
    converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in (one for one in vars(lsp).values() if isinstance(one, EnumType)):
        converter.register_structure_hook(kind, _member_or_value)
    return converter


class AnsweringProtocol(LanguageServerProtocol):
    """Every request gets an answer."""

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcInvalidParams:
            if "id" in data and "method" in data:  # pygls would never answer it
                return _Malformed(data["id"], data["method"])
            raise

    def handle_message(self, message: Any) -> None:
        """Before `initialize` and after `shutdown`, a request gets an error and a notification is dropped."""
        method, is_initialized = getattr(message, "method", None), self._workspace is not None
        error: JsonRpcException | None = None
        if not (is_initialized or method == lsp.INITIALIZE):
            error = JsonRpcServerNotInitialized()
        elif self.is_shut_down or (is_initialized and method == lsp.INITIALIZE):
            error = JsonRpcInvalidRequest()
        elif isinstance(message, _Malformed):
            error = JsonRpcInvalidParams()
        if method in (None, lsp.EXIT) or not error:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=error.to_response_error())

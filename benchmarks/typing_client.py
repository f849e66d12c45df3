"""Types into `memlayout lsp`, and times its answers."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

_LAZY_EDITS = {
    "textDocument": {"codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}}
}
_NUMBER = re.compile(r"to \d+|subview %\w+\[8")  # a loop's bound, or a view's offset
_BETWEEN_KEYS = 0.03  # seconds


def session(text: str, uri: str = "untitled:kernels.mlir") -> dict[str, float]:
    """The seconds to the first diagnostics, to those after the last of some keys, and to the actions."""
    file, words = {"uri": uri}, [sys.executable, "-m", "memlayout", "lsp"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(method: str, params: object, **number: int) -> None:
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **number}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        def seconds_to(is_answer: Callable[[dict[str, Any]], bool]) -> float:
            start, message = time.perf_counter(), {}
            while not is_answer(message):
                length = int(server.stdout.readline().partition(b":")[2])
                while server.stdout.readline().strip():
                    pass
                message = json.loads(server.stdout.read(length))
            return time.perf_counter() - start

        def settle(version: int) -> float:
            def is_answer(message: dict[str, Any]) -> bool:
                said = message.get("params", {})
                if errors := [one for one in said.get("diagnostics", ()) if one["code"] == "ML001"]:
                    server.kill()
                    raise ValueError(f"an error would be quick to find: {errors[0]['message']}")
                return said.get("version") == version

            return seconds_to(is_answer)

        before = text[: _NUMBER.search(text, len(text) // 2).end()].split("\n")
        at = {"line": len(before) - 1, "character": len(before[-1])}

        def type_digits(versions: range) -> float:
            for version in versions:
                time.sleep(_BETWEEN_KEYS)
                change = {"range": {"start": at, "end": at}, "text": "1"}
                send(
                    "textDocument/didChange",
                    {"textDocument": file | {"version": version}, "contentChanges": [change]},
                )
            return settle(versions[-1])

        send("initialize", {"processId": None, "rootUri": None, "capabilities": _LAZY_EDITS}, id=1)
        seconds_to(lambda message: message.get("id") == 1)
        send(
            "textDocument/didOpen",
            {"textDocument": file | {"languageId": "mlir", "version": 0, "text": text}},
        )
        times = {
            "Opening": settle(0),
            "One key": type_digits(range(1, 2)),
            "Nine keys": type_digits(range(2, 11)),
        }
        asked = {"textDocument": file, "range": {"start": at, "end": at}, "context": {"diagnostics": []}}
        send("textDocument/codeAction", asked, id=2)
        times["Listing actions"] = seconds_to(lambda message: message.get("id") == 2)
        server.kill()
    return times

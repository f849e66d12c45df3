"""A client that writes the protocol's messages itself, so that a test decides their order and timing."""

import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
LAZY = {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
CAPABILITIES = {
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
    "textDocument": {"codeAction": LITERALS | LAZY},
}


def applied(text, change):
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    for edit in reversed(change["edits"]):
        start, end = (starts[at["line"]] + at["character"] for at in map(edit["range"].get, ("start", "end")))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Editor:
    """Sends what it has queued in one write, so that the server finds several messages waiting."""

    def __init__(self, server, folder):
        self.server, self.uri, self.queued, self.seen = server, (folder / "a.mlir").as_uri(), b"", []
        self.requests = self.version = 0

    def tell(self, method, number=None, /, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params or None} | (
            {"id": number} if number else {}
        )
        body = json.dumps(message).encode()
        self.queued += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def ask(self, method, /, **params):
        self.requests += 1
        self.tell(method, self.requests, **params)
        return self.requests

    def send(self):
        self.server.stdin.write(self.queued)
        self.server.stdin.flush()
        self.queued = b""

    def wait(self, is_it):
        self.send()
        while not any(map(is_it, self.seen)):
            headers = b"".join(iter(lambda: self.server.stdout.readline().strip(), b""))
            assert headers, f"the server has ended, after {self.seen}"
            self.seen.append(json.loads(self.server.stdout.read(int(re.search(rb"\d+", headers)[0]))))
        return next(filter(is_it, self.seen))

    def answer(self, number):
        return self.wait(lambda message: message.get("id") == number)

    def diagnostics(self):
        found = self.wait(lambda message: message.get("params", {}).get("version") == self.version)
        return [one["code"] for one in found["params"]["diagnostics"]]

    def open(self, text):
        self.text = text
        self.tell(
            "textDocument/didOpen",
            textDocument={"uri": self.uri, "languageId": "mlir", "version": 0, "text": text},
        )

    def at(self, needle):
        lines = self.text[: self.text.index(needle)].split("\n")
        return {"line": len(lines) - 1, "character": len(lines[-1])}

    def type(self, before, new):
        self.version += 1
        change = {"range": {"start": self.at(before), "end": self.at(before)}, "text": new}
        self.text = self.text.replace(before, new + before, 1)
        document = {"uri": self.uri, "version": self.version}
        self.tell("textDocument/didChange", textDocument=document, contentChanges=[change])

    def list_actions(self, needle, **context):
        where = {"start": self.at(needle), "end": self.at(needle)}
        return self.ask(
            "textDocument/codeAction",
            textDocument={"uri": self.uri},
            range=where,
            context={"diagnostics": [], **context},
        )

    def action(self, needle, title):
        [action] = [one for one in self.answer(self.list_actions(needle))["result"] if title in one["title"]]
        assert "edit" not in action
        return action

    def changes(self, needle, title):
        resolved = self.answer(self.ask("codeAction/resolve", **self.action(needle, title)))
        return resolved["result"]["edit"]["documentChanges"]


@contextmanager
def started(folder, capabilities=CAPABILITIES):
    """An editor with its server, which is initialized unless `capabilities` is None."""
    words = [sys.executable, "-m", "memlayout", "lsp"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        (deadline := threading.Timer(90, server.kill)).start()  # a missing answer must not hang the tests
        try:
            editor = Editor(server, folder)
            if capabilities is not None:
                editor.answer(
                    editor.ask(
                        "initialize", processId=None, rootUri=folder.as_uri(), capabilities=capabilities
                    )
                )
            yield editor
        finally:
            deadline.cancel()
            server.kill()

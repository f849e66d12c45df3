"""Read an earlier JSON report as the findings that are already known."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..explain.ignoring import FunctionStarts, Known


class Baseline:
    def __init__(self, path: str) -> None:
        try:
            report = json.loads(Path(path).read_bytes())
            if report["version"] != 1:
                raise InputError(f"a report of version {report['version']!r} cannot be a baseline", path=path)
            self._files = {file["path"]: tuple(_findings(file)) for file in report["files"]}
            # A report names its files from where it was made: most often here, else beside the report.
            self._by_place = {
                os.path.realpath(folder / name): found
                for folder in (Path(path).parent, Path())
                for name, found in self._files.items()
            }
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read the baseline: {error.strerror}", path=path) from None
        except json.JSONDecodeError as error:
            raise InputError(
                f"the baseline is not JSON: {error.msg}", error.lineno, error.colno, path
            ) from None
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError("the baseline is not a report of `analyze --format json`", path=path) from None

    def of(self, name: str) -> Sequence[Known]:
        return self._files.get(name) or self._by_place.get(os.path.realpath(name), ())


def _findings(file: Mapping[str, Any]) -> Iterator[Known]:
    starts = FunctionStarts(
        (one["name"], one["line"], list(map(str, one["modules"]))) for one in file["functions"]
    )
    for diagnostic in file["diagnostics"]:
        for site in diagnostic["sites"]:
            yield starts.known(str(diagnostic["code"]), site["function"], str(site["message"]), site["line"])

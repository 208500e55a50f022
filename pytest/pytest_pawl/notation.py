"""Writes Python's values as a scenario would, each on one line of YAML."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path

from pytest_pawl.errors import BadInput

__tracebackhide__ = True

Duration = str | timedelta
File = str | Path
Defines = str | Iterable[str] | Mapping[str, object]

PLAIN_WORD = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


def word(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    return str(value)


def flow(value: object) -> str:
    """A key whose value is None is left out."""
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, str):
        return _text(str(value))
    if isinstance(value, Mapping):
        pairs = (f"{flow(key)}: {flow(each)}" for key, each in value.items() if each is not None)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple | bytes | bytearray):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, float | timedelta | os.PathLike):
        return _text(word(value))
    raise BadInput(f"a scenario cannot hold {value!r}")


def _text(text: str) -> str:
    if PLAIN_WORD.fullmatch(text):
        return text
    # JSON would split an emoji into surrogates, and leave raw what YAML takes for a line's end.
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub(r"[^ -~]", lambda match: f"\\U{ord(match[0]):08x}", quoted)


def defines(given: Defines) -> list[str]:
    if isinstance(given, Mapping):
        numbered = ((name, int(it) if isinstance(it, bool) else it) for name, it in given.items())
        return [name if value is None else f"{name}={value}" for name, value in numbered]
    return [given] if isinstance(given, str) else list(given)


def paths(base: Path, given: File | Iterable[File]) -> list[Path]:
    return [base / name for name in ([given] if isinstance(given, str | Path) else given)]

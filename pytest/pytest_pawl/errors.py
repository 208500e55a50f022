"""The two ways in which `pawl` says no: its exit statuses 1 and 2."""

from dataclasses import dataclass
from typing import Any

CAVEAT = "pawl caveat"  # The property that says what a pass does not cover.


@dataclass(frozen=True)
class Failure:
    """A failed run, or a finding of a search."""

    kind: str
    message: str
    report: str
    file: str | None = None
    line: int | None = None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Failure":
        return cls(
            fields["kind"],
            fields["message"],
            fields["report"],
            fields.get("file"),
            fields.get("line"),
        )


class Failed(AssertionError):
    """The firmware has failed. The text is Pawl's own report."""

    def __init__(self, failure: Failure, details: str = "") -> None:
        super().__init__(f"{failure.report.rstrip()}\n\n{details}".rstrip())
        self.failure = failure


class BadInput(Exception):
    """A step, a file or the set-up is at fault, so the firmware was not judged."""

"""Runs one shard of a search, and judges it."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

import pytest

from pytest_pawl import command, notation
from pytest_pawl.errors import BadInput, Failed, Failure
from pytest_pawl.evidence import Evidence

__tracebackhide__ = True


@dataclass(frozen=True)
class Shard:
    number: int  # From 1.
    count: int

    @classmethod
    def all(cls, count: int) -> list["Shard"]:
        return [cls(number, count) for number in range(1, count + 1)]

    def __str__(self) -> str:
        return f"shard{self.number}of{self.count}"


@dataclass(frozen=True)
class Search:
    """One that has found nothing."""

    result: str  # exhausted, bounded or sampled
    schedules: int
    bounds: list[str]


class Explorer:
    """The `pawl_explore` fixture."""

    def __init__(self, item: pytest.Item, target: str, shard: Shard) -> None:
        self._item, self._target, self._shard = item, target, shard
        self._evidence = Evidence(item)
        self._failures = 0

    def __call__(
        self,
        *files: notation.File,
        defines: notation.Defines = (),
        include_dirs: notation.File | Iterable[notation.File] = (),
        models: notation.File | Iterable[notation.File] = (),
        **options: object,
    ) -> Search:
        """Takes the options of `pawl explore`, and fails on a finding or an early stop."""
        if own := sorted({"target", "shard"} & options.keys()):
            raise BadInput(f"`{own[0]}` is chosen by @pytest.mark.pawl({own[0]}s=...)")
        if self._shard.count > 1:
            options.setdefault("jobs", 1)  # The other shards have the other cores.
        base = self._item.path.parent
        words: command.Words = [
            "explore",
            *notation.paths(base, files),
            *(f"--define={it}" for it in notation.defines(defines)),
            *(f"--include-dir={it}" for it in notation.paths(base, include_dirs)),
            *(f"--model={it}" for it in notation.paths(base, models)),
            *(word for it in options.items() for word in _option(*it)),
            f"--target={self._target}",
            f"--shard={self._shard.number}/{self._shard.count}",
        ]
        report = command.report(self._evidence.settings, words)
        if report["result"] == "skipped":
            pytest.skip(f"not a test for {self._target}")
        if report["findings"]:
            first, *others = report["findings"]
            self._failures += 1
            replay = shlex.split(first["replay"])[1:]
            kept = self._evidence.keep(replay, f"finding{self._failures}")
            details = "\n".join([*(it["report"] for it in others), kept])
            raise Failed(Failure.from_json(first), details)
        if report["result"] not in command.PASSES:
            message = f"the search stopped after {report['schedules']} schedules, incomplete"
            raise Failed(Failure("stopped", message, "\n  ".join([message, *report["bounds"]])))
        return Search(report["result"], report["schedules"], report["bounds"])


def _option(name: str, value: object) -> list[str]:
    """A list gives the option once for each of its items."""
    flag = f"--{name.replace('_', '-')}"
    values = value if isinstance(value, list | tuple) else [value]
    given = [it for it in values if it is not None and it is not False]
    return [flag if it is True else f"{flag}={notation.word(it)}" for it in given]

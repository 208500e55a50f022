"""Starts the firmware of one test, and sees each run to its end."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal

import pytest

from pytest_pawl import notation
from pytest_pawl.errors import CAVEAT, BadInput, Failed
from pytest_pawl.evidence import Evidence
from pytest_pawl.firmware import Firmware
from pytest_pawl.link import Link
from pytest_pawl.settings import BOARD

__tracebackhide__ = True

SERIAL_SHOWN = 1000


def _located(base: Path, part: Mapping[str, object]) -> Mapping[str, object]:
    """A part of the user's own has a C file as its type."""
    kind = str(part.get("type"))
    return {**part, "type": base / kind} if kind.lower().endswith(".c") else part


class Launcher:
    """The `pawl_start` fixture."""

    def __init__(self, item: pytest.Item, target: str, scratch: Path, cleanup: ExitStack) -> None:
        self._item, self._target, self._scratch, self._cleanup = item, target, scratch, cleanup
        self._evidence = Evidence(item)
        self._runs: list[Firmware] = []
        self._count = 0

    def __call__(
        self,
        *files: notation.File,
        parts: Mapping[str, Mapping[str, object]] | None = None,
        defines: notation.Defines = (),
        include_dirs: notation.File | Iterable[notation.File] = (),
        cflags: str | None = None,
        start_time: notation.Duration | None = None,
        baud: int | Literal["unlimited"] | None = None,
        limits: Mapping[str, object] | None = None,
        irqs: Sequence[int | Mapping[str, int]] = (),
        memory: Sequence[Mapping[str, int | str]] = (),
        fail_at: str | Sequence[str] = (),
        models: notation.File | Iterable[notation.File] = (),
        core: str | None = None,
        priority_bits: int | None = None,
        clock_hz: int | None = None,
        seed: int | None = None,
        work_limit: int | None = None,
    ) -> Firmware:
        """Builds C files, or takes an image. Paths are relative to the test's file."""
        if self._target == BOARD and any(run.link.is_open for run in self._runs):
            raise BadInput("a board runs one firmware at a time; call `finish` on the one before")
        self._count += 1
        base = self._item.path.parent
        head = {
            "name": self._item.nodeid,
            "firmware": notation.paths(base, files),
            "defines": notation.defines(defines),
            "include-dirs": notation.paths(base, include_dirs),
            "parts": parts and {name: _located(base, keys) for name, keys in parts.items()},
            "start-time": start_time,
            "baud": baud,
            "limits": limits,
            "irqs": irqs,
            "memory": memory,
            "fail-at": fail_at,
            "models": notation.paths(base, models),
            "core": core,
            "priority-bits": priority_bits,
            "clock-hz": clock_hz,
        }
        chosen = {"target": self._target, "seed": seed, "work-limit": work_limit, "cflags": cflags}
        options = [f"--{name}={value}" for name, value in chosen.items() if value is not None]
        link = Link(
            self._evidence.settings, self._scratch / f"run{self._count}.yaml", head, options
        )
        self._cleanup.callback(link.close)
        firmware = Firmware(link)
        try:
            firmware.await_start()
        finally:
            # A crash before `main` counts too, but firmware that did not build has no run.
            if link.is_open or firmware.failure:
                self._runs.append(firmware)
        return firmware

    def finish(self) -> None:
        for run in self._runs:
            run.finish()
            self._item.user_properties += [(CAVEAT, it) for it in run.caveats]

    def finish_stragglers(self) -> None:
        """Judges what the test's own verdict has not covered."""
        for run in self._runs:
            if run.link.is_open:
                run.finish()

    def explain(self) -> str:
        """Ends the runs of a test that has failed, and keeps their evidence."""
        runs, self._runs = self._runs, []
        # All end before any is replayed, as one that is open holds the board.
        endings = [_end(run) for run in runs]
        return "\n\n".join(map(self._explain, runs, endings))

    def _explain(self, run: Firmware, lines: list[str]) -> str:
        try:
            kept = self._evidence.path(run.link.scenario.name)
            shutil.copyfile(run.link.scenario, kept)
        except OSError:
            kept = run.link.scenario
        status = 1 if run.failure else 0
        lines.append(self._evidence.keep(["run", kept, *run.link.options], kept.stem, status))
        return "\n".join(lines)


def _end(run: Firmware) -> list[str]:
    lines = []
    if run.link.is_open:
        with suppress(Failed, BadInput):
            lines = _state(run)
            run.finish()
        if run.failure:
            lines = ["The firmware has failed too:", run.failure.report]
    return lines


def _state(run: Firmware) -> list[str]:
    lines = [f"At {run.time_us / 1000:.3f} ms"]
    lines += [f"  {it.name} is {it.state}: {it.code} at {it.file}:{it.line}" for it in run.tasks]
    cut = "..." if len(run.serial) > SERIAL_SHOWN else ""
    return [*lines, f"  serial output: {cut}{run.serial[-SERIAL_SHOWN:]!r}", ""]

"""The ways in which users run an input, and what each run costs."""

import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .host import PAWL
from .shell import ROOT

sys.path.append(str(ROOT / "pytest/tests/helpers"))
from window import Window, virtual_display


class Cost(NamedTuple):
    cpu_s: float  # Of all processes together.
    peak_mib: float  # Of the largest.


Interface = Callable[[Path, list[str]], Cost]


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def environment(folder: Path) -> dict[str, str]:
    own = {"XDG_CACHE_HOME": folder / ".cache", "PAWL": PAWL, "PYTHONPATH": ROOT / "pytest"}
    return os.environ | {name: str(path) for name, path in own.items()}


def command(*words: str | Path, status: int = 0) -> Interface:
    def measure(folder: Path, arguments: list[str]) -> Cost:
        # The peak of a child of this process would count Python's own memory.
        timed = ["time", "--quiet", "--format=%M", "--output=.peak", *words, *arguments]
        before = children_cpu_s()
        ended = subprocess.run(
            timed, cwd=folder, env=environment(folder), capture_output=True, text=True, check=False
        )
        if ended.returncode != status:
            sys.exit(f"\nstatus {ended.returncode}\n{ended.stdout[-999:]}{ended.stderr}")
        return Cost(children_cpu_s() - before, int((folder / ".peak").read_text()) / 1024)

    return measure


def pawl(*words: str, status: int = 0) -> Interface:
    return command(PAWL, *words, status=status)


def pytest(*words: str) -> Interface:
    return command("pytest", "-q", "-p", "pytest_pawl", *words)


def cold(interface: Interface) -> Interface:
    def measure(folder: Path, arguments: list[str]) -> Cost:
        shutil.rmtree(folder / ".cache", ignore_errors=True)
        return interface(folder, arguments)

    return measure


def panel(duration: str | None = None) -> Interface:
    """Steps by the duration, then ten events back and ten forwards. Xvfb is not counted."""

    def measure(folder: Path, arguments: list[str]) -> Cost:
        whole = duration or (folder / arguments[0]).read_text().split()[-1]
        with virtual_display() as display:
            before = children_cpu_s()
            window = Window([PAWL, "panel", *arguments], folder, environment(folder) | display)
            try:
                window.key("d", *whole, "Return", "t")
                window.key("f")
                for key in ["Left"] * 10 + ["Right"] * 10:
                    window.key(key)
                peak_mib = window.status("VmHWM") / 1024
            finally:
                window.close()
            return Cost(children_cpu_s() - before, peak_mib)

    return measure

"""Measures the panel with 256 tasks and a million events; docs/benchmarks.md has the method."""

import os
import re
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import monotonic_ns

from . import host, search
from .shell import ROOT, WORKLOADS

sys.path.append(str(ROOT / "pytest/tests/helpers"))
from window import Frame, Window, virtual_display

FIRMWARE = (WORKLOADS / "tickers.c", "-DTASKS=256", "-DOPERATIONS=UINT32_MAX")
EVENTS = 1_000_000
FRAMES = 300
STEPS = 30


def step_by(window: Window, duration: str) -> Frame:
    window.key("d", *duration, "Return")
    return window.key("t")


def frames_while_running(window: Window) -> str:
    """At real speed, so each frame also runs the firmware and reads the state of every task."""
    first = len(window.frames)
    window.send("space")
    window.wait(lambda _: len(window.frames) > first + FRAMES)
    frames = window.frames[first:]
    window.key("space")
    gaps_ms = sorted((later.wall_us - one.wall_us) / 1000 for one, later in pairwise(frames))
    speed = (frames[-1].time_us - frames[0].time_us) / (frames[-1].wall_us - frames[0].wall_us)
    return (
        f"{1000 * len(gaps_ms) / sum(gaps_ms):.1f} frames a second, "
        f"99% within {gaps_ms[len(gaps_ms) * 99 // 100]:.1f} ms, at {speed:.2f} of real time"
    )


def step_back_ms(window: Window) -> float:
    """From before xdotool starts, until the frame that shows the earlier state is drawn."""
    before, first = window.rest(), len(window.frames)
    start_us = monotonic_ns() / 1000
    window.key("Left")
    shown = next(it for it in window.frames[first:] if it.events == before.events - 1)
    return (shown.wall_us - start_us) / 1000


def simulators(window: Window) -> str:
    """They share most of their pages, so each counts its proportional share."""
    processes = subprocess.check_output(["pgrep", "-P", str(window.process.pid)], text=True).split()
    accounts = "".join(Path(f"/proc/{it}/smaps_rollup").read_text() for it in processes)
    size_kib = sum(map(int, re.findall(r"^Pss: +(\d+)", accounts, re.MULTILINE)))
    return f"{size_kib / 1024:.0f} MiB in {len(processes)} processes"


def measure(window: Window) -> None:
    frame = step_by(window, "16s")
    assert frame.events >= EVENTS, frame.events
    print(f"events      {frame.events:,}")
    window.key("f", "Left")
    steps_ms = [step_back_ms(window) for _ in range(STEPS)]
    print(f"step back   median {median(steps_ms):.0f} ms, worst {max(steps_ms):.0f} ms of {STEPS}")
    print(f"running     {frames_while_running(window)}")
    print(f"memory      {window.status('VmHWM') / 1024:.0f} MiB at most")
    for _ in range(2):
        frame = step_by(window, "100s")
        print(f"memory      {window.status('VmHWM') / 1024:.0f} MiB by {frame.events:,} events")
    print(f"simulators  {simulators(window)}")


def print_figures() -> None:
    search.prepare()
    with virtual_display() as display, tempfile.TemporaryDirectory() as folder:
        window = Window([host.PAWL, "panel", *FIRMWARE], Path(folder), os.environ | display)
        try:
            measure(window)
        finally:
            window.close()

"""Watches the processes of a `pawl` that `Pawl.start` has left running."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from support import TIMEOUT_SECONDS


def processes(run):
    """The living ones of its session, by name."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It may end at any moment.
            head, _, tail = (folder / "stat").read_text().rpartition(") ")
            state, _, _, session = tail.split()[:4]
            if int(session) == run.pid and state != "Z":
                found[int(folder.name)] = head.partition("(")[2]
    return found


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def interrupt(run, number, name, count=1):
    """Signals `pawl` alone, once so many processes have that name, and sees all of them end."""
    try:
        wait_until(lambda: sum(it.startswith(name) for it in processes(run).values()) >= count)
        run.send_signal(number)
        assert run.wait(TIMEOUT_SECONDS) == -number
        wait_until(lambda: not processes(run))
    finally:
        for process in processes(run):
            os.kill(process, signal.SIGKILL)

"""Keeps a board to one test at a time, among all the workers and runs on a machine."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_pawl.settings import BOARD


@contextmanager
def reserved(target: str) -> Iterator[None]:
    """Waits for the board, if the target is one. The kernel frees it if the worker dies."""
    if target != BOARD:
        yield
        return
    # One lock for all boards: each shows the same drive as it is flashed.
    path = Path(tempfile.gettempdir(), "pawl-board.lock")
    # Linux refuses O_CREAT on another user's file in a shared folder.
    lock = os.open(path, os.O_RDONLY | (0 if path.exists() else os.O_CREAT), 0o644)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)

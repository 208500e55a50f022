"""Keeps what a failed test leaves: a trace, and a script that replays the failure."""

import hashlib
import re
import shlex
import shutil
from pathlib import Path

import pytest

from pytest_pawl import command
from pytest_pawl.settings import KEY


class Evidence:
    """One test's folder, which exists only while its latest run has failed."""

    def __init__(self, item: pytest.Item) -> None:
        self.settings = item.config.stash[KEY]
        # The digest parts tests whose names differ only in what a file's name cannot hold.
        digest = hashlib.sha256(item.nodeid.encode(errors="replace")).hexdigest()[:8]
        title = f"{item.path.name}-{item.nodeid.partition('::')[2]}"
        name = re.sub(r"[^\w.-]+", "-", title, flags=re.ASCII)
        self.folder = self.settings.failures / f"{name[:100].strip('-.')}-{digest}"
        shutil.rmtree(self.folder, ignore_errors=True)

    def path(self, name: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def keep(self, words: command.Words, stem: str = "replay", status: int = 1) -> str:
        """Replays with a trace, so passing tests pay for none. Returns lines for the report."""
        line = shlex.join(map(str, [self.settings.program(), *words]))
        try:
            script, trace = self.path(f"{stem}.sh"), self.path(f"{stem}.vcd")
            folder = shlex.quote(str(self.settings.folder))
            script.write_text(f'#!/bin/sh\ncd {folder} && exec {line} "$@"\n')
            script.chmod(0o755)
        except OSError as error:
            return f"Replay: {line}\nThere is no trace: {error}"
        replay = command.run(self.settings, [*words, "--trace", trace])
        lines = [f"Replay: {line}", f"Trace:  {trace}"]
        if replay.returncode != status:
            lines.append(f"The traced run ended otherwise, with status {replay.returncode}.")
            lines.extend(replay.stderr.splitlines())
        return "\n".join(lines)

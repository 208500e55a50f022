"""One `pawl drive` process, and the scenario that its steps add up to."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_pawl import command
from pytest_pawl.errors import BadInput
from pytest_pawl.notation import flow
from pytest_pawl.settings import Settings

__tracebackhide__ = True


class Link:
    """Reports quote the scenario's lines, and `pawl run` of it repeats the run."""

    def __init__(
        self, settings: Settings, scenario: Path, head: Mapping[str, object], options: list[str]
    ) -> None:
        self.scenario, self.options = scenario, options
        self.is_open = True
        program = settings.program()
        lines = [f"{key}: {flow(value)}\n" for key, value in head.items() if value]
        # These two last until `close`. `pawl` may quote a step at once, so none waits in a buffer.
        self._record = scenario.open("wb", buffering=0)
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._record.write("".join(lines).encode())
        self._heading = "steps:\n"
        self._process = subprocess.Popen(
            [program, "drive", scenario, f"--line={len(lines) + 2}", *options, *settings.words],
            cwd=settings.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
        )

    def ask(self, line: str, recorded: str) -> Any:
        """A step that is refused leaves the run and the scenario as they were."""
        assert self._process.stdin
        size = self._record.write(f"{self._heading}  - {recorded}\n".encode())
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{line}\n".encode())
            self._process.stdin.flush()
        answer = self.hear()
        if answer["result"] == "refused":
            self._record.truncate(self._record.seek(-size, os.SEEK_CUR))
            raise BadInput(answer["message"])
        self._heading = ""
        return answer

    def end(self) -> Any:
        assert self._process.stdin
        self._process.stdin.close()
        return self.hear()

    def hear(self) -> Any:
        assert self._process.stdout
        try:
            line = self._process.stdout.readline()
        except BaseException:
            # After an interruption, the next answer would be taken for another step's.
            self.close()
            raise
        answer = json.loads(line.decode()) if line.endswith(b"\n") else {"result": None}
        if answer["result"] in ("ready", "refused"):
            return answer
        status = self._process.wait()
        self._stderr.seek(0)
        stderr = self._stderr.read().decode(errors="replace")
        self.close()
        if answer["result"] == "error":
            raise BadInput(answer["failure"]["report"].rstrip())
        if (answer["result"], status) not in [("passed", 0), ("failed", 1)]:
            raise command.refusal(status, stderr)
        command.pass_on_warnings(stderr)
        return answer

    def close(self) -> None:
        if not self.is_open:
            return
        self.is_open = False
        self._process.kill()
        with suppress(BrokenPipeError), self._record, self._stderr, self._process:
            pass

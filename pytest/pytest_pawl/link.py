"""One `pawl drive` process, and the scenario that its steps add up to."""

import json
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
        scenario.write_text("".join(lines))
        self._heading = "steps:\n"
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts until `close`.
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
        with self.scenario.open("a") as scenario:
            size = scenario.tell()
            scenario.write(f"{self._heading}  - {recorded}\n")
            scenario.flush()
            with suppress(BrokenPipeError):
                self._process.stdin.write(f"{line}\n".encode())
                self._process.stdin.flush()
            answer = self.hear()
            if answer["result"] == "refused":
                scenario.truncate(size)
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
        answer = json.loads(line) if line.endswith(b"\n") else {"result": None}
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
        with suppress(BrokenPipeError), self._stderr, self._process:
            pass

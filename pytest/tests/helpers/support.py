"""What the end-to-end tests share."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parents[3]
FIRMWARE = ROOT / "pytest/tests/firmware"
PUPPET = FIRMWARE / "puppet.c"
BUTTON_LED = ROOT / "scenarios/button_led.c"

TARGETS = ["sim", "m33", "qemu", "pico2-model"]

HEADERS = ["pawl/pawl.h", "pawl/test.h", "assert.h", "stdio.h", "stdlib.h", "string.h"]

# Only so that a hang ends. No test comes near it.
TIMEOUT_SECONDS = 120


@dataclass
class Pawl:
    """The command under test, and the empty folder that it runs in."""

    program: Path
    folder: Path
    environment: dict

    def __call__(self, *arguments, typed=None, **variables):
        return subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | variables,
            stdin=None if typed else subprocess.DEVNULL,
            input=typed,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def debug(self, commands, *arguments):
        """`pawl run` under gdb, which is given the commands and answers on standard error."""
        return self("run", "--gdb", "--json", *arguments, typed=f"set width 0\n{commands}")

    def start(self, *arguments, **variables):
        """Leaves it running, in a session of its own."""
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def write(self, name, content):
        """Writes bytes as they are, and text without its indentation. Returns the name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(dedent(content).lstrip("\n").encode() if is_text else content)
        return name

    def script(self, name, commands):
        """Writes a shell script. Returns its whole path."""
        path = self.folder / self.write(name, f"#!/bin/sh\n{commands}\n")
        path.chmod(0o755)
        return str(path)

    def source(self, code, name="main.c"):
        """Writes C behind the usual includes. Returns its name."""
        return self.write(name, "".join(f"#include <{it}>\n" for it in HEADERS) + dedent(code))

    def line_of(self, name, text):
        return line_of(self.folder / name, text)

    def scenario(self, firmware, steps, name="test.yaml", head=""):
        """Writes a scenario with a line for each step, from line 3 on; `head` adds keys.

        Returns its name.
        """
        lines = [f"firmware: {json.dumps(str(firmware))}", "steps:"]
        lines += [f"  - {step}" for step in steps]
        return self.write(name, "\n".join([*lines, head]))

    def report(self, *arguments, **variables):
        """The JSON of `pawl run`, which must agree with the exit status."""
        run = self("run", "--json", *arguments, **variables)
        assert run.stdout, run.stderr
        report = json.loads(run.stdout)
        assert run.returncode == ["passed", "failed", "error"].index(report["result"]), run.stderr
        return report

    def passes(self, *arguments, **variables):
        """The JSON of the one test, which must pass."""
        (test,) = self.report(*arguments, **variables)["tests"]
        assert test["result"] == "passed", test["failure"]["report"] + test["serial"]
        return test

    def fails(self, *arguments, **variables):
        """The JSON of the one test's failure, with its `time_us`."""
        (test,) = self.report(*arguments, **variables)["tests"]
        assert test["result"] == "failed", test
        return test["failure"] | {"time_us": test["time_us"]}

    def refuses(self, *arguments, **variables):
        """The standard error of a `pawl run` that must exit with status 2."""
        run = self("run", *arguments, **variables)
        assert run.returncode == 2, run.stdout + run.stderr
        return run.stderr


def files(*patterns):
    """The repository's files that match, as paths from its root. Each pattern must match some."""
    matches = [sorted(ROOT.glob(pattern)) for pattern in patterns]
    assert all(matches), patterns
    return [str(path.relative_to(ROOT)) for paths in matches for path in paths]


def line_of(path, text):
    """The number of the one line of a file that holds the text."""
    lines = Path(path).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number

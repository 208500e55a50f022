"""What the tests of other people's projects share."""

import re
import subprocess

from support import ROOT, TIMEOUT_SECONDS


def shell(pawl, script):
    """Runs a script in the test's folder, with the `pawl` under test on PATH. It must succeed."""
    run = try_shell(pawl, script)
    assert run.returncode == 0, run.stdout
    return run.stdout


def try_shell(pawl, script):
    return subprocess.run(
        ["bash", "-ec", script],
        cwd=pawl.folder,
        env=pawl.environment | {"PATH": f"{pawl.program.parent}:{pawl.environment['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=5 * TIMEOUT_SECONDS,  # Some build Pawl.
        check=False,
    )


def blocks(page):
    """The language and the text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


def file_name(block):
    """The name in a first line such as `# Makefile` or `/* main.c */`, or None."""
    match = re.match(r"(?:#|//|/\*) (\S+)(?: \*/)?\n", block)
    return match and match[1]

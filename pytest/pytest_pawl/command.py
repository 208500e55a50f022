"""Runs `pawl`, and reads its JSON."""

import json
import subprocess
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_pawl.errors import BadInput
from pytest_pawl.settings import Settings

__tracebackhide__ = True

Words = Sequence[str | Path]

PASSES = ("passed", "exhausted", "bounded", "sampled")
VERDICT_STATUSES = (0, 1, 3)


def run(settings: Settings, words: Words) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        [settings.program(), *words, *settings.words],
        cwd=settings.folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def report(settings: Settings, words: Words) -> Any:
    """The command's JSON, unless it met bad input or died."""
    ended = run(settings, [*words, "--json"])
    try:
        answer = json.loads(ended.stdout)
    except ValueError:
        raise refusal(ended.returncode, ended.stderr) from None
    # A verdict is believed only if the exit status bears it out.
    passes = answer.get("result", "passed") in (*PASSES, "skipped")
    if ended.returncode not in VERDICT_STATUSES or passes != (ended.returncode == 0):
        raise refusal(ended.returncode, ended.stderr)
    pass_on_warnings(ended.stderr)
    return answer


def listing(settings: Settings, paths: Sequence[Path], target: str) -> dict[Path, Any]:
    """What `pawl list` says of each good scenario."""
    with suppress(BadInput, ValueError, KeyError):
        chosen = [f"--target={target}"] if settings.has_targets else []
        tests = json.loads(run(settings, ["list", *paths, *chosen, "--json"]).stdout)
        return {
            path: it for path, it in zip(paths, tests["tests"], strict=True) if "message" not in it
        }
    return {}


def targets(settings: Settings) -> list[str]:
    """The name of every target; none if `pawl` cannot say."""
    with suppress(BadInput, OSError):
        return run(replace(settings, words=()), ["targets"]).stdout.split()
    return []


def refusal(status: int, stderr: str) -> BadInput:
    if status == 2 and stderr.strip():
        return BadInput(stderr.rstrip())
    return BadInput(f"pawl ended with status {status} and no verdict\n{stderr}".rstrip())


def pass_on_warnings(stderr: str) -> None:
    if "warning: " in stderr:
        warnings.warn(f"the firmware builds with warnings\n{stderr.rstrip()}", stacklevel=1)

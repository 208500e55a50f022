"""Running and building."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tools" / "benchmark" / "workloads"


def run(*command: str | Path) -> str:
    """Returns the output. A failure, such as a workload's own check, ends the benchmark."""
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed\n{result.stdout}{result.stderr}")
    return result.stdout


def build(folder: Path, target: str, *options: str | Path) -> None:
    if not (folder / "build.ninja").exists():
        run("meson", "setup", folder, ROOT, *options)
    run("ninja", "-C", folder, target)

"""Host instructions, counted by callgrind."""

import re
import tempfile
from pathlib import Path

from . import shell

BUILD = shell.ROOT / "build"
PAWL = BUILD / "tools" / "pawl"
OPERATIONS = 100_000


def prepare() -> None:
    shell.build(BUILD, "tools/pawl")
    shell.build(BUILD, "sim/libpawl-sim.a")


def firmware_instructions(*arguments: str | Path) -> int:
    """Of the firmware's processes, as `pawl` with these arguments builds and starts them."""
    with tempfile.TemporaryDirectory() as folder:
        callgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/%p"]
        children = ["--trace-children=yes", "--trace-children-skip=*/ninja"]
        shell.run(*callgrind, *children, PAWL, *arguments)
        pattern = re.compile(r"^cmd: +\S.*/firmware\b.*\n(?s:.*?)^summary: (\d+)", re.MULTILINE)
        matches = (pattern.search(path.read_text()) for path in Path(folder).iterdir())
        return sum(int(match[1]) for match in matches if match)


def per_operation(workload: str, *flags: str) -> float:
    """Start-up drops out of the difference between a run of n operations and one of 2n."""
    once, twice = (
        firmware_instructions("run", shell.WORKLOADS / workload, f"-DOPERATIONS={count}", *flags)
        for count in (OPERATIONS, 2 * OPERATIONS)
    )
    return round((twice - once) / OPERATIONS, 1)

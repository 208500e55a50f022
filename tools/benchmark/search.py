"""Times of searches and of runs on the machine, beside those of another revision."""

import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

from . import host, shell

RELEASED = "3f7c903"
THREADS = shell.WORKLOADS / "shared_counter_threads.c"

# The search that the released revision makes by default.
AS_BEFORE = ["--as-shipped", "--jobs=1", "--stall=any"]

Arguments = list[str | Path]


def build_revision(revision: str) -> Path:
    """Returns its `pawl`."""
    folder = shell.ROOT / f"build-{revision}"
    if not folder.exists():
        folder.mkdir()
        archive = folder / "source.tar"
        shell.run("git", "-C", shell.ROOT, "archive", f"--output={archive}", revision)
        shell.run("tar", "-C", folder, "-xf", archive)
        shell.run("meson", "setup", folder / "build", folder, "-Dtests=disabled")
    shell.run("ninja", "-C", folder / "build")
    return folder / "build/tools/pawl"


def instructions_to_exhaust() -> float:
    """Start-up drops out of the difference to a search with nothing to interleave."""
    empty, whole = (
        host.firmware_instructions("explore", *AS_BEFORE, THREADS, f"-DOPERATIONS={count}")
        for count in (0, 1)
    )
    return whole - empty


def prepare() -> None:
    shell.build(host.BUILD, "all")


def core_searches(tree: Path) -> list[Arguments]:
    searches: list[Arguments] = []
    for path in sorted(tree.glob("core/tests/explore/*.c")):
        stated = re.search(r"CASES = (\d+)", path.read_text())
        for case in range(int(stated[1]) if stated else 1):
            searches.append([path, f"-DCASE={case}", "--preemptions=2"])
    return searches


def workloads(tree: Path) -> dict[str, list[Arguments]]:
    """The tests are those of the other revision's tree, which it is sure to build."""
    corpus = sorted(tree.glob("scenarios/races/*.c"))
    return {
        "corpus, fixed": [[path] for path in corpus],
        "corpus, broken": [[path, "-DBROKEN"] for path in corpus],
        "the core's searches": core_searches(tree),
        "data_logger.c, 1 firing": [[shell.WORKLOADS / "data_logger.c", "-DFIRINGS=1"]],
        "data_logger.c, 2 firings": [[shell.WORKLOADS / "data_logger.c", "-DFIRINGS=2"]],
    }


def explore(pawl: Path, *arguments: str | Path) -> Any:
    command: Arguments = [pawl, "explore", "--json", "--time=10min", *arguments]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def compare(other: Path, searches: list[Arguments]) -> tuple[int, float, float]:
    """How many searches give both the same result, and their seconds: ours and theirs."""
    count, ours, theirs = 0, 0.0, 0.0
    for arguments in searches:
        mine, its = explore(host.PAWL, *AS_BEFORE, *arguments), explore(other, *arguments)
        if mine["result"] == its["result"] != "error":
            count, ours, theirs = count + 1, ours + mine["seconds"], theirs + its["seconds"]
        elif "error" not in (mine["result"], its["result"]):
            print(f"  {' '.join(map(str, arguments))}: {mine['result']}, against {its['result']}")
    return count, ours, theirs


def best_wall_time(*arguments: str | Path) -> float:
    """Of three runs. The first also builds the firmware."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        shell.run(host.PAWL, *arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def print_whole_firmware() -> None:
    """With default settings: both builds, on every core."""
    print(f"\n{'Seconds for a whole firmware':<30}{'right':>9}{'bug 1':>9}{'bug 2':>9}")
    for name in ("controller.yaml", "gateway.yaml"):
        row = f"{name:<30}"
        for bug, expected in enumerate(["bounded", "found", "found"]):
            command: Arguments = [host.PAWL, "explore", "--json", shell.WORKLOADS / name]
            run = subprocess.run([*command, f"-DBUG={bug}"], capture_output=True, check=False)
            report = json.loads(run.stdout)
            row += f"{report['seconds']:>9.1f}" if report["result"] == expected else "    WRONG"
        print(row, flush=True)


def print_times(revision: str) -> None:
    prepare()
    other = build_revision(revision)
    print(f"{'Seconds to search one build':<30}{'Pawl':>9}{revision:>9}{'ratio':>7}  searches")
    for name, searches in workloads(other.parents[2]).items():
        count, ours, theirs = compare(other, searches)
        figures = f"{ours:>9.3f}{theirs:>9.3f}{ours / theirs:>7.2f}"
        print(f"{name:<30}{figures}  {count} of {len(searches)}", flush=True)

    logger = shell.WORKLOADS / "data_logger.c"
    on_model = explore(host.PAWL, logger, "-DFIRINGS=1", *AS_BEFORE, "--target=pico2-model")
    day = best_wall_time("run", shell.WORKLOADS / "virtual_day.yaml", "--target=m33")
    start = best_wall_time("explore", THREADS, "-DOPERATIONS=1")
    print(
        f"\nA schedule on pico2-model: {1e6 * on_model['seconds'] / on_model['schedules']:.1f} us"
    )
    print(f"A virtual day on m33: {day:.3f} s")
    print(f"A small search, from command to verdict: {start:.3f} s")
    print_whole_firmware()

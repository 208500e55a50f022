"""Instructions and bytes on the Cortex-M33, from QEMU's log of every instruction."""

import fnmatch
import re
import tempfile
from functools import cache
from pathlib import Path
from threading import Lock

from . import shell

BUILD = shell.ROOT / "build-m33"
IMAGES = "tools/benchmark/workloads"
QEMU = [
    *("timeout", "120", "qemu-system-arm", "-machine", "mps2-an505", "-display", "none"),
    *("-monitor", "none", "-serial", "none", "-semihosting-config", "enable=on,target=native"),
]
NINJA = Lock()


def prepare() -> None:
    shell.build(BUILD, "build.ninja", "--cross-file", shell.ROOT / "qemu" / "cross.ini")


@cache
def built(pattern: str) -> list[Path]:
    """The images of that name. Each takes a second to link, so only those that are asked for."""
    with NINJA:
        listing = shell.run("ninja", "-C", BUILD, "-t", "targets", "all")
        names = fnmatch.filter(re.findall(r"^(\S+):", listing, re.M), f"{IMAGES}/{pattern}.elf")
        shell.run("ninja", "-C", BUILD, *names)
    return [BUILD / name for name in names]


def runs(name: str) -> list[tuple[int, Path]]:
    """The images of n and 2n operations, each with its count."""
    return sorted((int(path.stem.split("-")[1]), path) for path in built(f"{name}-*"))


@cache
def trace(image: Path) -> list[int]:
    """The address of each instruction that ran."""
    has_old_option = "-singlestep" in shell.run("qemu-system-arm", "-help")
    one_by_one = ["-singlestep"] if has_old_option else ["-accel", "tcg,one-insn-per-tb=on"]
    with tempfile.NamedTemporaryFile() as log:
        shell.run(*QEMU, *one_by_one, "-d", "exec,nochain", "-D", log.name, "-kernel", image)
        # An interrupt can stop an instruction that was already logged.
        pattern = rb"^Trace [^/]*/([0-9a-f]+)/.*\n(?!Stopped)"
        return [int(address, 16) for address in re.findall(pattern, log.read(), re.MULTILINE)]


def per_operation(name: str) -> float:
    (operations, once), (_, twice) = runs(name)
    return round((len(trace(twice)) - len(trace(once))) / operations, 1)


def addresses(image: Path, symbol: str) -> set[int]:
    listing = shell.run("arm-none-eabi-nm", image)
    return {int(found, 16) for found in re.findall(rf"^(\w+) . {symbol}$", listing, re.MULTILINE)}


def latency(name: str) -> int:
    """The most instructions from the handler's first to the first after the wait."""
    _, image = runs(name)[0]
    handler, woken = addresses(image, "handler"), addresses(image, r"woken_\d+")
    latencies, start = [], 0
    for position, address in enumerate(trace(image)):
        if address in handler:
            start = position
        elif address in woken:
            latencies.append(position - start)
    return max(latencies)


def longest_masked(name: str) -> int:
    """From behind the masking instruction up to and including the unmasking one, in a whole run."""
    _, image = runs(name)[1]
    listing = shell.run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", image)
    pattern = r"^ *(\w+):\s+(cpsid|cpsie|mrs(?=.*PRIMASK)|msr(?=.*PRIMASK))"
    masking = {int(at, 16): what for at, what in re.findall(pattern, listing, re.MULTILINE)}
    longest, since = 0, None
    saved: list[bool] = []
    for position, address in enumerate(trace(image)):
        what = masking.get(address)
        if what == "mrs":
            saved.append(since is not None)
        elif what == "cpsid":
            since = position if since is None else since
        elif (what == "cpsie" or (what == "msr" and not saved.pop())) and since is not None:
            longest, since = max(longest, position - since), None
    return longest


def sizes(name: str) -> dict[str, int]:
    listing = shell.run("arm-none-eabi-size", "-A", *built(name))
    return {section: int(size) for section, size in re.findall(r"^(\.\S+) +(\d+)", listing, re.M)}


def flash_bytes(name: str) -> int:
    return sum(sizes(name).get(part, 0) for part in (".text", ".ARM.exidx", ".data", ".tdata"))


def checked_flash_bytes(name: str) -> int:
    """The image must pass its own check."""
    shell.run(*QEMU, "-kernel", *built(name))
    return flash_bytes(name)


def proven_flash_bytes() -> int:
    """The button firmware never ends, so a second build of it shows that it works."""
    shell.run(*QEMU, "-icount", "shift=6,sleep=off", "-kernel", *built("button.proof"))
    return flash_bytes("button")


def ram_bytes(name: str = "button") -> int:
    return sum(sizes(name).get(part, 0) for part in (".data", ".tdata", ".bss"))


def task_bytes() -> int:
    return ram_bytes("button.task") - ram_bytes()

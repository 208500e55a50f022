"""Inputs of any size. Each is written to a folder, and gives the arguments that name it."""

from collections.abc import Callable
from pathlib import Path

from .shell import ROOT, WORKLOADS, run

Input = Callable[[Path, int], list[str]]

FIRMWARE = WORKLOADS / "scale"
THERMOSTAT = ROOT / "scenarios/thermostat/thermostat.header.yaml"
FOREIGN_PROJECT = ROOT / "pytest/tests/images/project"

PARTS = """parts:
  sensor: {type: i2c-registers, sda: 4, scl: 5, address: 0x48}
  flash: {type: spi-flash, sck: 18, mosi: 19, miso: 16, cs: 17}
  peer: {type: serial, tx: 8, rx: 9}
  knob: {type: analog, pin: 26, level: 1V}
"""


def write_scenario(folder: Path, head: str, steps: list[str], name: str = "it") -> list[str]:
    text = head + "steps:\n" + "".join(f"  - {it}\n" for it in steps)
    (folder / f"test_{name}.yaml").write_text(text)
    return [f"test_{name}.yaml"]


def head_for(firmware: str, size: int) -> str:
    return f'firmware: "{FIRMWARE / firmware}"\ndefines: SIZE={size}\n'


def write(folder: Path, firmware: str, size: int, steps: list[str], name: str = "it") -> list[str]:
    return write_scenario(folder, head_for(firmware, size), steps, name)


def presses(count: int) -> list[str]:
    """So many steps, which move pin 16 and expect pin 25 to follow."""
    turn = ["delay: 1ms", "set-pin: {{pin: 16, value: {}}}", "expect-pin: {{pin: 25, value: {}}}"]
    return [turn[i % 3].format(i // 3 % 2) for i in range(count)]


def program(name: str, *flags: str) -> Input:
    return lambda _, size: [str(FIRMWARE / name), f"-DSIZE={size}", *flags]


def crowd(wait: str) -> Input:
    return program("crowd.c", f"-DWAIT={wait}")


def scenarios(shares_firmware: bool) -> Input:
    def make(folder: Path, count: int) -> list[str]:
        for i in range(count):
            write(folder, "follower.c", 0 if shares_firmware else i, presses(10), str(i))
        return ["."]

    return make


def steps(folder: Path, count: int) -> list[str]:
    return write(folder, "follower.c", 0, presses(count))


def anchored_steps(folder: Path, count: int) -> list[str]:
    """As a YAML library writes objects that occur twice."""
    anchors = [f"&step{i} {{{it}}}" for i, it in enumerate(presses(count // 2))]
    return write(folder, "follower.c", 0, anchors + [f"*step{i}" for i in range(count // 2)])


def python_steps(folder: Path, count: int) -> list[str]:
    (folder / "test_it.py").write_text(f"""
def test_it(pawl_start):
    board = pawl_start({str(FIRMWARE / "follower.c")!r})
    for i in range({count // 3}):
        board.advance("1ms")
        board.set_pin(16, i % 2)
        assert board.pin(25) == i % 2
""")
    return ["test_it.py"]


def python_readings(folder: Path, tasks: int) -> list[str]:
    (folder / "test_it.py").write_text(f"""
def test_it(pawl_start):
    board = pawl_start({str(FIRMWARE / "crowd.c")!r}, defines=["SIZE={tasks}", "WAIT=ON_MUTEX"])
    board.set_pin(25, 0)
    for _ in range(100):
        board.advance("100us")
        assert board.pin(25) == 0
    assert len(board.tasks) >= {tasks}
""")
    return ["test_it.py"]


def seconds(folder: Path, count: int) -> list[str]:
    return write(folder, "follower.c", 0, [f"delay: {count}s"])


def polled_state(folder: Path, size: int) -> list[str]:
    return write(folder, "poller.c", size, presses(10_000))


def serial(folder: Path, size: int) -> list[str]:
    waits = [f'wait-serial: "sample {i:09}"' for i in range(0, size // 20, 100)]
    return write(folder, "talker.c", size, [*waits, 'wait-serial: "done"'])


def traffic(peripheral: str) -> Input:
    def make(folder: Path, count: int) -> list[str]:
        steps = ["wait-serial: {text: done, timeout: 1h}"]
        head = head_for("traffic.c", count) + PARTS
        return [*write_scenario(folder, head, steps), f"-DUSE={peripheral}"]

    return make


def thermostat_seconds(folder: Path, count: int) -> list[str]:
    return write_scenario(folder, f'extends: "{THERMOSTAT}"\n', [f"delay: {count}s"])


def resets(folder: Path, count: int) -> list[str]:
    turns = (["reset: power", f'wait-serial: "boot {i + 2}"'] for i in range(count))
    return write(folder, "boots.c", 0, ["delay: 1ms", *(it for turn in turns for it in turn)])


def foreign_ticks(folder: Path, count: int) -> list[str]:
    """An image with a kernel of its own, built as the tests of such images build theirs."""
    sources = [FOREIGN_PROJECT / name for name in ("start.c", "kernel.c", "port.c")]
    run(
        *("arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m3", "-O2", "-g", f"-DSIZE={count}"),
        *("--specs=picolibc.specs", "--oslib=semihost", "-nostartfiles", f"-I{FOREIGN_PROJECT}"),
        "-Wl,--defsym=flash_start=0x08000000,--defsym=ram_start=0x20000000",
        *(f"-T{FOREIGN_PROJECT}/image.ld", f"-o{folder}/app.elf"),
        *sources,
        FIRMWARE / "foreign.c",
    )
    return ["app.elf"]

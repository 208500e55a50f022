"""Measures each interface on small and large inputs; docs/benchmarks.md has the method."""

import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from . import scale_inputs as inputs
from . import search
from .scale_inputs import Input, crowd, program
from .scale_interfaces import Cost, Interface, cold, panel, pawl, pytest

DAY_S = 24 * 60 * 60

SIM = {"sim": pawl("run")}
M33 = {"m33": pawl("run", "--target=m33")}
QEMU = {"qemu": pawl("run", "--target=qemu")}
MODEL = {"pico2-model": pawl("run", "--target=pico2-model")}
DEVICES = QEMU | MODEL
EXPLORE = {"explore": pawl("explore", "--time=10min")}
JUNIT = {"JUnit": pawl("run", "--junit=out.xml", "--json")}
TRACES = {"VCD": pawl("run", "--trace=out.vcd"), "JSON trace": pawl("run", "--trace=out.json")}
PYTEST = {"pytest": pytest()}
SUITES = PYTEST | {"pytest --co": pytest("--co"), "pytest -n2": pytest("-n2")}
FAILING = {name: pawl("run", f"--target={name}", status=1) for name in ("sim", "qemu")}

PERIPHERALS = {
    "I2C writes and reads": "i2c",
    "SPI reads": "spi",
    "lines on a UART": "uart",
    "ADC samples that set PWM": "adc_and_pwm",
    "writes to storage": "storage",
}


class Axis(NamedTuple):
    name: str
    make: Input
    small: int
    large: int
    interfaces: dict[str, Interface]


def tasks(name: str, make: Input, more: dict[str, Interface] | None = None) -> list[Axis]:
    """The RP2350's RAM holds little more than 1,000 of these tasks."""
    return [
        Axis(f"tasks, {name}", make, 2, 10_000, SIM | QEMU | (more or {})),
        Axis(f"tasks, {name}", make, 2, 1_000, MODEL),
    ]


AXES = [
    Axis("scenarios, one firmware", inputs.scenarios(True), 1, 1_000, SIM | JUNIT | SUITES),
    Axis("scenarios, one firmware", inputs.scenarios(True), 1, 100, DEVICES | EXPLORE),
    Axis("scenarios, each built", inputs.scenarios(False), 1, 100, {"sim": cold(pawl("run"))}),
    Axis("steps", inputs.steps, 10, 100_000, SIM | DEVICES | TRACES | PYTEST),
    Axis("steps", inputs.steps, 10, 100_000, {"panel": panel("40s")}),
    Axis("steps", inputs.steps, 10, 100_000, {"explore": pawl("explore", "--interruptions=0")}),
    Axis(
        "steps, each stimulus moved",
        inputs.steps,
        10,
        3_000,
        {"explore": pawl("explore", "--effort=0")},
    ),
    Axis("steps with anchors", inputs.anchored_steps, 10, 100_000, SIM),
    Axis("steps from Python", inputs.python_steps, 10, 100_000, PYTEST),
    *tasks("equal deadlines", crowd("UNTIL_SAME_TIME")),
    *tasks("distinct deadlines", crowd("UNTIL_OWN_TIME"), TRACES | {"panel": panel("20s")}),
    *tasks("one mutex", crowd("ON_MUTEX")),
    *tasks("one channel", crowd("ON_CHANNEL"), EXPLORE),
    *tasks("cancelled timeouts", crowd("WITH_TIMEOUT")),
    *tasks("on a derived clock", program("clocks.c")),
    Axis("mutexes held by one task", program("hoard.c"), 2, 10_000, SIM | M33),
    Axis("mutexes held by one task", program("hoard.c"), 2, 1_000, DEVICES),
    Axis("tasks, 100 pin readings", inputs.python_readings, 2, 10_000, PYTEST),
    Axis("tasks in a failure report", crowd("FOR_GOOD"), 2, 10_000, FAILING),
    Axis("threads", program("threads.c"), 2, 200, SIM | DEVICES),
    Axis("bytes of state, busy-waits", inputs.polled_state, 100, 500_000, SIM),
    Axis("bytes of state, a race", program("race.c"), 100, 500_000, SIM | QEMU | EXPLORE),
    Axis("bytes of state, a race", program("race.c"), 100, 400_000, MODEL),
    Axis("bytes of output", inputs.serial, 100, 10_000_000, SIM | JUNIT | TRACES),
    Axis("bytes of output", inputs.serial, 100, 100_000, DEVICES),
    Axis("virtual seconds", inputs.seconds, 1, 30 * DAY_S, SIM | TRACES | {"panel": panel()}),
    Axis("virtual seconds", inputs.seconds, 1, DAY_S, M33 | DEVICES),
    Axis("seconds of the thermostat", inputs.thermostat_seconds, 1, 600, M33 | MODEL),
    Axis(
        "seconds of the thermostat",
        inputs.thermostat_seconds,
        1,
        6_000,
        SIM | TRACES | {"panel": panel()},
    ),
    *(
        Axis(name, inputs.traffic(use), 1, 10_000, SIM | M33 | MODEL | TRACES)
        for name, use in PERIPHERALS.items()
    ),
    Axis("resets", inputs.resets, 1, 10_000, M33),
    Axis("records, a power cut at each", program("journal.c"), 1, 1_000, EXPLORE),
    Axis("ticks of a foreign kernel", inputs.foreign_ticks, 1, 100_000, M33),
    Axis("ticks of a foreign kernel", inputs.foreign_ticks, 1, 10_000, EXPLORE),
]


def measure(make: Input, size: int, interface: Interface) -> Cost:
    """The first run builds the firmware."""
    with tempfile.TemporaryDirectory() as name:
        arguments = make(Path(name), size)
        interface(Path(name), arguments)
        return interface(Path(name), arguments)


def print_row(axis: Axis, name: str) -> None:
    print(f"| {axis.name}: {axis.small:,} to {axis.large:,} | {name} |", end="", flush=True)
    sizes = (axis.small, axis.large // 10, axis.large)
    costs = [measure(axis.make, size, axis.interfaces[name]) for size in sizes]
    times = " / ".join(f"{cost.cpu_s * 1000:,.0f}" for cost in costs)
    peaks = " / ".join(f"{cost.peak_mib:.0f}" for cost in costs)
    print(f" {times} | {costs[2].cpu_s / costs[1].cpu_s:.1f} | {peaks} |", flush=True)


def print_table(pattern: str) -> None:
    rows = [(axis, name) for axis in AXES for name in axis.interfaces]
    rows = [(axis, name) for axis, name in rows if re.search(pattern, f"{axis.name}: {name}")]
    if not rows:
        sys.exit(f"the inputs are: {'; '.join(dict.fromkeys(axis.name for axis in AXES))}")
    search.prepare()
    print("| Input | Interface | CPU ms: small / tenth / large | Growth | Peak MiB |")
    print("|---|---|---|---|---|")
    for axis, name in rows:
        print_row(axis, name)

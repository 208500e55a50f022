"""docs/porting.md: the template port in a runtime that is not Pawl's, on each core."""

import shutil
from dataclasses import dataclass

import pytest

from outside import blocks, file_name, shell, try_shell
from support import ROOT

LISTINGS = {file_name(block): block for _, block in blocks("docs/porting.md")}
GUEST = ROOT / "core/tests/guest"
NAMES = ["callbacks", "channel_kinds", "select", "thread_locks"]
PROGRAMS = [GUEST / "switches.c", *(ROOT / f"core/tests/firmware/{it}.c" for it in NAMES)]


@dataclass
class Board:
    machine: str
    megahertz: int
    flags: str
    numbers: str = ""  # In place of the page's.
    memory: tuple = (0, 0x20000000)
    options: str = ""


SMALL = "PAWL_PORT_IRQ_COUNT=32 PAWL_PORT_FIRST_IRQ=28 PAWL_PORT_PRIORITY_BITS="
BOARDS = {
    "m0plus": Board("microbit -global nrf51-soc.sram-size=131072", 16, "-Os", f"{SMALL}2"),
    "m3": Board("mps2-an385", 25, "-O2", f"{SMALL}3"),
    "m4": Board("netduinoplus2", 168, "-O1 -mfloat-abi=hard", memory=(0x08000000, 0x20000000)),
    "m33": Board(
        "mps2-an505",
        20,
        "-Og -mfloat-abi=softfp",
        f"{SMALL}4 PAWL_PORT_IS_SECURE=1",
        (0x10000000, 0x38000000),
        "-DPAWL_RELEASE=ON",
    ),
}


def build(pawl, core, board):
    recipe = LISTINGS["CMakeLists.txt"]
    if board.numbers:
        start = recipe.index("PAWL_PORT_IRQ_COUNT")
        recipe = recipe[:start] + board.numbers + recipe[recipe.index(")", start) :]
    for path in [*PROGRAMS, GUEST / "overflow.c"]:
        recipe += f'add_executable({path.stem} "{path}" startup.c)\n'
        recipe += f"target_link_libraries({path.stem} tasks)\n"
    pawl.write("CMakeLists.txt", recipe)
    pawl.write("main.c", LISTINGS["main.c"])
    pawl.write("arm.cmake", {file_name(it): it for _, it in blocks("docs/cmake.md")}["arm.cmake"])
    shutil.copy(GUEST / "runtime.c", pawl.folder / "startup.c")
    shutil.copy(GUEST / "runtime.ld", pawl.folder / "runtime.ld")
    (pawl.folder / "pawl").symlink_to(ROOT)
    flags = f"-mcpu=cortex-{core} -mthumb {board.flags} -Wall -Wextra -Werror"
    flags += f" -DCORE_HERTZ={board.megahertz}000000 -DPAWL_PORT_TICK_US=200"
    link = "--specs=nano.specs --specs=rdimon.specs -nostartfiles -T../runtime.ld"
    link += " -Wl,--defsym=flash={},--defsym=ram={}".format(*board.memory)
    shell(
        pawl,
        f"cmake -B out -G Ninja -DCMAKE_TOOLCHAIN_FILE=arm.cmake {board.options} "
        f"'-DCMAKE_C_FLAGS={flags}' '-DCMAKE_EXE_LINKER_FLAGS={link}' && ninja -C out",
    )


@pytest.mark.parametrize("core", BOARDS)
def test_tasks_and_threads_run_in_another_runtime(pawl, core):
    build(pawl, core, BOARDS[core])
    qemu = f"timeout 60 qemu-system-arm -machine {BOARDS[core].machine} -display none -semihosting"
    qemu += " -icount shift=4,sleep=off -kernel out/"
    for name in ["firmware", *(it.stem for it in PROGRAMS)]:
        shell(pawl, qemu + name)
    overflow = try_shell(pawl, qemu + "overflow")
    # The runtime exits with 103 from a HardFault.
    assert overflow.returncode == 103 if core == "m33" else "overflowed" in overflow.stdout
    assert " W SVC_Handler" in shell(pawl, "arm-none-eabi-nm out/firmware")


TEMPLATE = f"-I{ROOT}/core/cortex_m/template -D{SMALL.replace(' ', ' -D')}2"
LACKS = {
    "a priority": (f"-mcpu=cortex-m0plus {TEMPLATE} main.c", "no such interrupt priority"),
    "a description": (
        f"-mcpu=cortex-m4 -I{ROOT}/tools/benchmark/workloads/minimal main.c",
        "written for a Cortex-M33",
    ),
    "the harness": (
        f"-mcpu=cortex-m4 -I{ROOT}/qemu/include {ROOT}/core/cortex_m/harness/faults.c",
        "the harness needs Armv8-M",
    ),
    "the profile": (f"-mcpu=cortex-a7 {TEMPLATE} main.c", "is for a Cortex-M"),
}


@pytest.mark.parametrize(("arguments", "message"), LACKS.values(), ids=LACKS)
def test_what_a_core_lacks_does_not_compile(pawl, arguments, message):
    pawl.source("void start(void) { pawl_irq_attach(0, start, 4); }")
    includes = f"-I{ROOT}/core/include -I{ROOT}/core/cortex_m/include"
    run = try_shell(pawl, f"arm-none-eabi-gcc -c -mthumb {includes} {arguments}")
    assert run.returncode != 0
    assert message in run.stdout


def test_the_smallest_core_builds_without_optimisation(pawl):
    includes = f"-I{ROOT}/core/include -I{ROOT}/core/cortex_m/include {TEMPLATE}"
    sources = " ".join(f"{ROOT}/core/cortex_m/port/{it}.c" for it in ("threads", "nvic", "work"))
    run = try_shell(pawl, f"arm-none-eabi-gcc -c -mthumb -mcpu=cortex-m0plus {includes} {sources}")
    assert run.returncode == 0, run.stdout

"""Builds images as a project would that knows nothing of Pawl."""

import subprocess
from textwrap import dedent

from support import ROOT, TIMEOUT_SECONDS

PROJECT = ROOT / "pytest/tests/images/project"

CORES = {
    "m0+": ["-mcpu=cortex-m0plus"],
    "m3": ["-mcpu=cortex-m3"],
    "m4": ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"],
    "m33": ["-mcpu=cortex-m33"],
}

# For each core, a board of QEMU's with its flash and its RAM.
BOARDS = {
    "m0+": ("microbit", 0, 0x20000000),
    "m3": ("netduino2", 0x08000000, 0x20000000),
    "m4": ("mps2-an386", 0, 0x20000000),
    "m33": ("mps2-an505", 0x10000000, 0x38000000),
}

LIBRARIES = {
    "picolibc": ["--specs=picolibc.specs", "--oslib=semihost"],
    "newlib": ["--specs=nosys.specs"],
    "nano": ["--specs=nosys.specs", "--specs=nano.specs"],
}

# The header, and the sources beside the start-up code.
KERNELS = {
    None: ("chip.h", []),
    "small": ("kernel.h", ["kernel.c", "port.c"]),
    "freertos": ("tasks.h", ["tasks.c", "port.c"]),
}

LOST_UPDATE = """
    static volatile unsigned count, ticks;
    void UART_IRQHandler(void)
    {
        count++; /* HANDLER */
        ticks++;
    }
    int main(void)
    {
        enable_line(37, 0x40);
    #ifdef FIXED
        mask();
    #endif
        count++; /* MAIN */
        mask();
        assert(count == ticks + 1);
    }"""


def tool(pawl, *words):
    return subprocess.run(
        [*map(str, words)],
        cwd=pawl.folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )


def link(
    pawl, *words, core="m3", libc="picolibc", flash=0x08000000, ram=0x20000000, name="app.elf"
):
    """Returns the image's name."""
    built = tool(
        pawl,
        *("arm-none-eabi-gcc", "-mthumb", *CORES[core], "-O2", "-g", "-ffunction-sections"),
        *(*LIBRARIES[libc], "-nostartfiles", f"-I{PROJECT}"),
        f"-Wl,--gc-sections,--defsym=flash_start={flash},--defsym=ram_start={ram}",
        *(f"-T{PROJECT}/image.ld", PROJECT / "start.c", *words, "-o", name),
    )
    assert built.returncode == 0, built.stderr
    return name


def image(pawl, source, *flags, kernel=None, **chip):
    """Of that source, as app.c."""
    header, sources = KERNELS[kernel]
    pawl.write("app.c", f'#include "{header}"\n{dedent(source)}')
    return link(pawl, "app.c", *(PROJECT / it for it in sources), *flags, **chip)


def in_main(pawl, body, *flags, before="", **chip):
    return image(pawl, f"{before}\nint main(void)\n{{\n{body}\n}}\n", *flags, **chip)


def on_qemu(pawl, name, core, *flags):
    machine = ("-M", BOARDS[core][0], "-display", "none", "-semihosting")
    return tool(pawl, "qemu-system-arm", *machine, "-kernel", name, *flags)


def stripped(pawl, name, *flags):
    assert tool(pawl, "arm-none-eabi-strip", *flags, name).returncode == 0
    return name


def at(pawl, mark):
    return f"app.c:{pawl.line_of('app.c', mark)}"

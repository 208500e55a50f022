"""Dependencies run one way: what each part of the tree may include or import."""

import ast
import re
import sys
from pathlib import Path

import pytest

from support import ROOT, files

PUBLIC = ["core/include", "sim/include/cmsis"]
PORTABLE = ["core/include", "core/src", "core/parts", "core/player"]
CORTEX_M = ["core/include", "core/cortex_m/include"]
SEARCH = ["sim/support/include", "sim/search/include"]
MACHINE = [*SEARCH, "core/include", "sim/elf/include", "sim/machine/include"]

# The command's folders. Each may use those before it.
COMMAND = [
    "base",
    "target",
    "debuginfo",
    "build",
    "scenario",
    "session",
    "report",
    "explore",
    "run",
    "cli",
    "panel",
]
COMMAND = [f"tools/pawl/{name}" for name in COMMAND]
COMMAND_USES = ["core/include", "sim/elf/include", "sim/search/include", "hal_rp2350/host"]

# The first row that holds a file says where else its includes may lie.
LAYERS = {
    "core/include": [],
    "core/src": ["core/include"],
    "core/parts": ["core/include"],
    "core/player": ["core/include", "core/parts"],
    "core/cxx": ["core/include"],
    "core/cortex_m/include": ["core/include"],
    "core/cortex_m/libc": CORTEX_M,
    "core/cortex_m/port": [*CORTEX_M, "core/cortex_m/libc"],
    "core/cortex_m/harness": CORTEX_M,
    "core/cortex_m/template": CORTEX_M,
    "core/tests": PORTABLE,
    "sim/support": [],
    "sim/elf": [],
    "sim/search": ["sim/support/include"],
    "sim/machine": MACHINE,
    "sim/include": ["core/include"],
    "sim/board": ["core/include", "sim/include"],
    "sim/src": ["core/include", "sim/include"],
    "sim/m33/port": [*CORTEX_M, "sim/include"],
    "sim/m33": [*MACHINE, "sim/include"],
    "sim/tests": [*PUBLIC, *SEARCH, "sim/include", "core/tests"],
    "qemu": CORTEX_M,
    "hal_rp2350/tests/unit": [*PORTABLE, "hal_rp2350", "core/tests/unit"],
    "hal_rp2350/model": [*MACHINE, "hal_rp2350/link", "hal_rp2350/host", "hal_rp2350/include"],
    "hal_rp2350": CORTEX_M,
    "scenarios": PUBLIC,
    "pytest": PUBLIC,
    **{folder: [*COMMAND_USES, *COMMAND[:index]] for index, folder in enumerate(COMMAND)},
    "tools": ["core", "sim", "qemu", "hal_rp2350"],
}

# Each port has its own.
PORT_INTERFACE = "pawl_port.h"

FREESTANDING = {"limits.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h"}

TOP_LEVEL = sorted({folder.split("/")[0] for folder in LAYERS})
SOURCES = [Path(it) for it in files(*(f"{folder}/**/*.[ch]" for folder in TOP_LEVEL))]


def lies_in(path, folders):
    return f"{path}/".startswith(tuple(f"{folder}/" for folder in folders))


def includes(source):
    """Each name, with the tree's files that it can mean. A library's header has none."""
    for quote, name in re.findall(
        r'^\s*#\s*include\s*(["<])(.+?)[">]', (ROOT / source).read_text(), re.M
    ):
        beside = (ROOT / source).parent / name
        if quote == '"' and beside.exists():
            yield name, [beside.resolve().relative_to(ROOT)]
        elif name != PORT_INTERFACE:
            # Angle brackets reach only into `include` folders.
            ending = f"/{name}" if quote == '"' else f"/include/{name}"
            yield name, [it for it in SOURCES if str(it).endswith(ending)]


@pytest.mark.parametrize("layer", LAYERS)
def test_includes_run_one_way(layer):
    own = [it for it in SOURCES if next(row for row in LAYERS if lies_in(it, [row])) == layer]
    strays = [
        f"{source} includes {name}"
        for source in own
        for name, meant in includes(source)
        if meant and not any(lies_in(it, [layer, *LAYERS[layer]]) for it in meant)
    ]
    assert own
    assert strays == []


def test_the_portable_core_is_freestanding():
    portable = [it for it in SOURCES if lies_in(it, PORTABLE)]
    libraries = {name for it in portable for name, meant in includes(it) if not meant}
    assert libraries <= FREESTANDING


def test_the_core_tests_for_no_target():
    kinds_of_build = {"PAWL_CHECKED", "PAWL_RELEASE"}
    compilers = {"__clang__", "__cplusplus", "__OPTIMIZE_SIZE__"}
    code = "".join((ROOT / it).read_text() for it in SOURCES if lies_in(it, PORTABLE))
    conditions = re.findall(r"^\s*#\s*(?:el)?if(?:n?def)?\s(.*?)(?:/\*|$)", code, re.M)
    # A port may define these for itself.
    defaults = set(re.findall(r"#ifndef (\w+)", code)) & set(re.findall(r"#define (\w+)", code))
    tested = set(re.findall(r"\b[^\W\d]\w*", " ".join(conditions)))
    assert tested <= {"defined", *kinds_of_build, *compilers, *defaults}


def imports(name):
    for statement in ast.walk(ast.parse((ROOT / name).read_text())):
        if isinstance(statement, ast.Import):
            yield from (it.name.split(".")[0] for it in statement.names)
        elif isinstance(statement, ast.ImportFrom) and not statement.level:
            yield statement.module.split(".")[0]


def test_the_plugin_needs_only_pytest_and_the_command():
    imported = {it for name in files("pytest/pytest_pawl/*.py") for it in imports(name)}
    assert imported - sys.stdlib_module_names <= {"pytest", "pytest_pawl"}


def test_the_tests_import_nothing_from_tools():
    imported = {it for name in files("pytest/tests/**/*.py") for it in imports(name)}
    assert imported & {it.stem for it in (ROOT / "tools").iterdir()} == set()

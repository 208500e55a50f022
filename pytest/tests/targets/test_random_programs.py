"""Random programs tell the same story on each target: those of tasks and threads, whatever compiles
them, and those that use parts.

PAWL_TEST_PROGRAMS says how many there are of each. PAWL_TEST_OWN_CORE=1 compiles the core with
each of the first kind, and not only its macros and inline functions.
"""

import itertools
import os

import pytest

from part_programs import program_with_parts
from support import FIRMWARE, ROOT, TARGETS, files
from task_programs import program

BUILDS = list(itertools.product(["gcc", "clang"], ["-O0", "-Os", "-O2"]))
PROGRAMS = int(os.environ.get("PAWL_TEST_PROGRAMS", len(BUILDS)))
CORE = [ROOT / it for it in files("core/src/*/*.c") if os.environ.get("PAWL_TEST_OWN_CORE")]

# Pawl builds for devices with gcc alone. Here clang takes its place, except to link.
ARM_COMPILERS = {
    "gcc": 'exec arm-none-eabi-gcc "$@"',
    "clang": """
        case " $* " in *" -c "*) ;; *) exec arm-none-eabi-gcc "$@" ;; esac
        exec clang --target=arm-none-eabi -fshort-enums -Wno-unused-command-line-argument \\
            -isystem /usr/lib/picolibc/arm-none-eabi/include "$@"
    """,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """One folder for all programs, so that only the program is compiled each time."""
    return tmp_path_factory.mktemp("programs")


def compilers(pawl, compiler, level):
    """The variables that make `pawl` use that compiler, with the level as its last flag."""
    commands = {"CC": f'exec {compiler} "$@"', "ARM_CC": ARM_COMPILERS[compiler]}
    # `pawl` picks its flags by the name.
    names = {"CC": f"{compiler}{level}", "ARM_CC": f"arm-{compiler[0]}{level}"}
    for variable, name in names.items():
        script = f'#!/bin/sh\nset -- "$@" {level}\n{commands[variable]}\n'
        (pawl.folder / pawl.write(name, script)).chmod(0o755)
    return names | {"PATH": f"{pawl.folder}:{os.environ['PATH']}"}


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_every_target_tells_the_same_story(pawl, project, seed):
    pawl.folder = project
    arguments = (pawl.write("main.c", program(seed)), "-I", FIRMWARE)
    expected = pawl.passes(*arguments)["serial"].splitlines()
    assert len(expected) > 10

    variables = compilers(pawl, *BUILDS[seed % len(BUILDS)])
    # Unless more programs are asked for, the devices take turns.
    takes_turns = "PAWL_TEST_PROGRAMS" not in os.environ
    for target in [TARGETS[0], TARGETS[1 + seed % 3]] if takes_turns else TARGETS:
        story = pawl.passes("--target", target, *arguments, *CORE, **variables)["serial"]
        assert story.splitlines() == expected, f"{target} differs, with {variables['CC']}"


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAWL_TEST_PROGRAMS", "2"))))
def test_parts_behave_alike_on_every_target(pawl, seed):
    source, scenario = program_with_parts(seed, "main.c")
    pawl.write("main.c", source)
    arguments = (pawl.write("test.yaml", scenario), "-I", FIRMWARE)
    stories = {it: pawl.passes("--target", it, *arguments)["serial"].splitlines() for it in TARGETS}
    assert len(stories["sim"]) > 10
    assert stories == dict.fromkeys(TARGETS, stories["sim"])

"""The core's firmware tests. The plugin runs its scenarios, on every target."""

import re

import pytest

from support import ROOT, TARGETS, files

PROGRAMS = files("core/tests/firmware/*.c")
SCENARIOS = files("core/tests/scenarios/*.yaml", "scenarios/*.yaml")
SEEDED = [name for name in PROGRAMS if "pawl_test_" in (ROOT / name).read_text()]


def targets_of(name):
    """`m33` and `qemu` take turns at the programs that ask little of a port."""
    hardware = "pawl_(gpio|uart|irq|watchdog|work|port|now|elapsed)|clock|counter|thread"
    if re.search(hardware, (ROOT / name).read_text()):
        return TARGETS
    return ["sim", ["m33", "qemu"][PROGRAMS.index(name) % 2], "pico2-model"]


@pytest.mark.parametrize(
    ("target", "name"), [(it, name) for name in PROGRAMS for it in targets_of(name)]
)
def test_passes_without_a_warning(pawl, target, name):
    # The simulator is quick. The devices each take one further seed, as the core is the same.
    seeds = range(1, 9) if target == "sim" else [8 + TARGETS.index(target)]
    for seed in seeds if name in SEEDED else [1]:
        run = pawl("run", "--target", target, "--seed", seed, ROOT / name)
        assert run.returncode == 0, run.stdout + run.stderr
        assert "warning" not in run.stderr


@pytest.mark.parametrize("name", PROGRAMS + SCENARIOS)
def test_passes_when_built_with_clang(pawl, name):
    run = pawl("run", ROOT / name, CC="clang")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "warning" not in run.stderr


@pytest.mark.parametrize("name", ["busy_waits.c", "thread_busy_waits.c"])
def test_a_loop_that_yields_waits_in_a_release_build_too(pawl, name):
    pawl.passes("--release", ROOT / "core/tests/firmware" / name)

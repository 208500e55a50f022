"""What the tests of the Cortex-M33 targets share."""

import subprocess

import pytest

from pico2_desk import model_of
from support import ROOT, TIMEOUT_SECONDS

FAULTS = ROOT / "qemu/tests/faults.c"

DEVICES = pytest.mark.parametrize("device", ["qemu", "pico2-model"])

MODEL = ("--target", "pico2-model")

HARNESS = ("--target", "pico2-model.harness")

TESTS = ROOT / "hal_rp2350/tests"


def alone(pawl, source, *defines, ms=100, cable="linux", typed=b"", pins=()):
    """Runs the UF2 of the firmware alone. Its console is `stdout`, and the model's log `stderr`."""
    flashed = pawl("flash", source, *defines, "--output", "alone.uf2")
    assert (flashed.returncode, flashed.stderr) == (0, "")
    options = [f"--for={ms}", *(f"--pin={pin}" for pin in pins)]
    run = subprocess.run(
        [model_of(pawl), "--terminal", *options, pawl.folder / "alone.uf2"],
        env=pawl.environment | {"PAWL_MODEL_CABLE": cable},
        input=typed,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    run.stderr = run.stderr.decode()
    return run


def released(pawl, source, *defines, **options):
    """What the release build prints."""
    run = alone(pawl, source, "--release", *defines, **options)
    assert run.returncode == 0, run.stderr
    return run.stdout.decode()

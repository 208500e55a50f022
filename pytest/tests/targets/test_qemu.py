"""What is particular to the QEMU target: parity, faults, limits, processes and the debugger."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from devices import DEVICES, FAULTS
from support import BUTTON_LED, ROOT, TIMEOUT_SECONDS, files, line_of

METERED = ROOT / "qemu/tests/metered.c"
TWO_WAITS = ROOT / "qemu/tests/two_waits.c"
QEMU = ("--target", "qemu")
WITH_THREADS_TOO = pytest.mark.parametrize("threads", ["-DTHREADS=0", "-DTHREADS=1"])


def events(pawl, target, scenario):
    """A timeline without its times, and without the steps, which are not the firmware's doing."""
    run = pawl("run", "--target", target, "--timeline", scenario)
    assert run.returncode == 0, run.stdout + run.stderr
    return re.findall(r"^ +[\d.]+ ms  (?!step)(.*)", run.stdout, re.MULTILINE)


@pytest.mark.parametrize("name", files("scenarios/*.yaml"))
@DEVICES
def test_events_come_in_the_simulators_order(pawl, device, name):
    simulated = events(pawl, "sim", ROOT / name)
    assert simulated
    assert events(pawl, device, ROOT / name) == simulated


@DEVICES
def test_runs_repeat_exactly(pawl, device):
    scenario = ROOT / "core/tests/scenarios/uart.yaml"
    outputs = {pawl("run", "--target", device, "--timeline", scenario).stdout for _ in range(4)}
    assert len(outputs) == 1
    assert "PASS" in outputs.pop()


def test_the_clock_is_exact_across_many_wraps_of_its_timer(pawl):
    firmware = pawl.write(
        "hour.c",
        """
        #include <pawl/pawl.h>
        PAWL_TASK(sleeper, {}) { PAWL_AWAIT(pawl_sleep(pawl_hours(1))); } PAWL_END
        int main(void) { pawl_spawn(sleeper, 0); pawl_run(); }
        """,
    )
    assert 0 <= pawl.passes(*QEMU, firmware)["time_us"] - 3600 * 10**6 < 50


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("NULL_STORE", "crash", "null"),
        ("NULL_CALL", "crash", "jump"),
        ("NULL_IN_LIBRARY", "crash", "null"),
        ("WRITE_TO_CODE", "crash", "may not touch"),
        ("RECURSION", "crash", "stack overflow"),
        ("BIG_FRAMES", "crash", "stack overflow"),
        ("DIVISION", "crash", "division by zero"),
        ("LONG_QUOTIENT", "crash", "division by zero"),
        ("ASSERTION", "assert", "zero"),
        ("ABORT", "crash", "abort"),
        ("IN_HANDLER", "crash", "null"),
        ("EMPTY_LOOP", "livelock", "endless loop"),
        ("MASKED_LOOP", "livelock", "masked"),
        ("TASK_LOOP", "livelock", "endless loop"),
        ("SLEEP", "deadlock", "nothing is left"),
    ],
)
def test_a_fault_is_told_with_its_line(pawl, fault, kind, words):
    failure = pawl.fails(*QEMU, FAULTS, f"-DFAULT={fault}", "--work-limit", 20)
    assert failure["kind"] == kind
    assert words in failure["message"]
    assert Path(failure["file"]).name == FAULTS.name
    # A frame's set-up belongs to the line of its brace.
    assert failure["line"] - line_of(FAULTS, f"/* {fault} */") == (fault == "BIG_FRAMES")


def test_a_stuck_task_fails_a_scenario_that_expects_nothing(pawl, target):
    scenario = pawl.scenario(FAULTS, ["delay: 1ms"], head="defines: FAULT=TASK_LOOP")
    assert pawl.fails("--target", target, scenario, "--work-limit", 20)["kind"] == "livelock"


def test_a_busy_main_does_not_starve_the_player(pawl, target):
    scenario = pawl.scenario(FAULTS, ["delay: 5ms"], head="defines: FAULT=EMPTY_LOOP")
    assert 5000 <= pawl.passes("--target", target, scenario)["time_us"] < 5500


def test_the_harness_does_not_end_the_firmwares_sleep(pawl):
    firmware = pawl.write(
        "asleep.c",
        "#include <pawl/pawl.h>\nint main(void) { pawl_wait_for_interrupt(); return 1; }",
    )
    pawl.passes(*QEMU, pawl.scenario(firmware, ["delay: 1min", "set-pin: {pin: 1, value: 1}"]))


def test_modelled_hardware_is_refused(pawl):
    firmware = pawl.write(
        "event.c",
        "#include <pawl/test.h>\nstatic void step(void) {}\n"
        "int main(void) { pawl_test_event(step, 1); }",
    )
    assert "pawl_test_event" in pawl.refuses(*QEMU, firmware)


def measures(pawl, *defines):
    scenario = pawl.scenario(METERED, ["delay: 1ms"], head="limits: {stack: 65536}")
    return {
        each["kind"]: each["value"] for each in pawl.passes(*QEMU, scenario, *defines)["measures"]
    }


@pytest.mark.parametrize("kind", ["masked", "latency", "stack"])
@WITH_THREADS_TOO
def test_a_measure_grows_by_just_what_is_added(pawl, kind, threads):
    before, after = measures(pawl, threads), measures(pawl, threads, f"-D{kind.upper()}=200")
    assert after[kind] - before[kind] == pytest.approx(200, abs=1)


@WITH_THREADS_TOO
def test_measures_leave_the_harness_out(pawl, threads):
    measured = measures(pawl, threads)
    assert 1000 <= measured["masked"] <= 1020
    assert 4096 <= measured["stack"] <= 4096 + 72


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("masked: 999", f"metered.c:{line_of(METERED, '/* UNMASK */')}"),
        ("stack: 4000", "bytes of stack"),
        ("latency: 10", "to responder"),
        ("latency: {responder: 10}", "to responder"),
        ("latency: {trigger: 1000}", "no interrupt woke it"),
    ],
)
def test_a_broken_limit_fails_at_its_line(pawl, limit, words):
    scenario = pawl.scenario(METERED, ["delay: 1ms"], head=f"limits:\n  {limit}")
    failure = pawl.fails(*QEMU, scenario)
    assert (failure["kind"], failure["line"]) == ("limit", 5)
    assert words in failure["seen"]


def test_limits_are_measured_whichever_target_is_asked_for(pawl, target):
    steps = ["delay: 1ms"]
    tight = pawl.scenario(BUTTON_LED, steps, head="limits: {stack: 8}")
    assert "not met, as measured on qemu" in pawl.fails(tight, "--target", target)["message"]
    loose = pawl.scenario(BUTTON_LED, steps, head="limits: {stack: 4096}")
    passed = pawl.passes(loose, "--target", target)
    assert passed["measured_on"] == "qemu"
    assert passed["measures"] == pawl.passes(loose, *QEMU)["measures"]


def test_a_pass_says_where_its_limits_were_measured(pawl):
    scenario = ROOT / "scenarios/urgent_button.yaml"
    where = "The limits are measured on qemu."
    assert where in pawl("run", scenario, "--junit=out.xml").stdout
    assert where in (pawl.folder / "out.xml").read_text()
    assert "caveats" not in pawl.passes(scenario, *QEMU)


def test_a_run_that_fails_only_where_it_is_measured_says_so(pawl):
    firmware = pawl.source("int main(void) {\n#ifdef __arm__\nreturn 1;\n#endif\n}")
    failure = pawl.fails(pawl.scenario(firmware, ["delay: 1ms"], head="limits: {stack: 4096}"))
    assert "on the target qemu, where the limits are measured" in failure["report"]


def test_limits_that_nothing_can_measure_are_an_error(pawl):
    scenario = pawl.scenario(BUTTON_LED, ["delay: 1ms"], head="limits: {stack: 4096}")
    run = pawl("run", scenario, ARM_CC="no-such-gcc")
    assert run.returncode == 2
    assert "test.yaml:4: no target that can measure" in run.stderr
    assert "qemu-system-arm, gcc-arm-none-eabi and picolibc-arm-none-eabi" in run.stderr


@pytest.mark.parametrize("thread", [0, 1])
@pytest.mark.parametrize("wait", ["WITHIN", "TIMEOUT", "SELECT", "ALL", "NESTED", "CALL"])
def test_latency_leaves_out_the_wait_that_follows_another(pawl, wait, thread):
    steps = ["delay: 1ms", "set-pin: {pin: 16, value: 0}", "delay: 5ms"]
    steps += ["set-pin: {pin: 16, value: 1}", "wait-serial: done"]
    scenario = pawl.scenario(TWO_WAITS, steps, head="limits: {latency: 1500}")
    assert pawl.passes(*QEMU, scenario, f"-DWAIT={wait}", f"-DTHREAD={thread}")["measures"]


@pytest.mark.parametrize("days", [50, 365])
def test_a_long_sleep_is_no_endless_loop(pawl, days):
    firmware = pawl.source(f"int main(void) {{ PAWL_BLOCK(pawl_sleep(pawl_hours(24 * {days}))); }}")
    late_us = pawl.passes(*QEMU, firmware, "--work-limit=1")["time_us"] - days * 86400 * 10**6
    assert 0 <= late_us < 100


def path_with_emulator(pawl, script):
    """A PATH whose QEMU is this shell script."""
    (pawl.folder / pawl.write("bin/qemu-system-arm", f"#!/bin/sh\n{script}\n")).chmod(0o755)
    return f"{pawl.folder / 'bin'}:{pawl.environment['PATH']}"


def test_a_missing_emulator_is_named(pawl):
    pawl.passes(*QEMU, ROOT / "scenarios/button_led.yaml")
    (pawl.folder / "bin").mkdir()
    (pawl.folder / "bin/ninja").symlink_to(shutil.which("ninja"))
    errors = pawl.refuses(*QEMU, ROOT / "scenarios/button_led.yaml", PATH=str(pawl.folder / "bin"))
    assert "qemu-system-arm is not installed" in errors


def test_an_emulator_that_dies_is_no_pass(pawl):
    path = path_with_emulator(pawl, r"printf '\100\001\004' >&4; exit 0")
    failure = pawl.fails(*QEMU, ROOT / "scenarios/button_led.yaml", PATH=path)
    assert "without a verdict" in failure["message"]


def test_the_emulator_does_not_outlive_a_killed_pawl(pawl):
    real = shutil.which("qemu-system-arm")
    path = path_with_emulator(pawl, f'echo started >&2; exec {real} "$@"')
    scenario = pawl.scenario(FAULTS, ["delay: 1h"], head="defines: FAULT=EMPTY_LOOP")
    with subprocess.Popen(
        [pawl.program, "run", *QEMU, scenario],
        cwd=pawl.folder,
        env=pawl.environment | {"PATH": path},
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stderr.readline() == b"started\n"
        process.kill()
        # The pipe ends only when the emulator, which shares it, has ended too.
        process.communicate(timeout=TIMEOUT_SECONDS)


def test_gdb_stops_in_main_and_the_run_goes_on(pawl, target):
    line = line_of(BUTTON_LED, "printf")
    commands = f"break button_led.c:{line}\ncontinue\nprint self->count\npawl-tasks\ncontinue\n"
    run = pawl.debug(commands, "--target", target, ROOT / "scenarios/button_led.yaml")
    assert "main ()" in run.stderr
    assert "$1 = 1" in run.stderr
    assert re.search(r"\w+ \(priority \d+\) PAWL_TASK_\w+\s+at .*button_led.c:\d+", run.stderr)
    assert json.loads(run.stdout)["result"] == "passed"

"""Many scenarios share the processors, and cost no more processes than they must."""

import json
import os
import signal
import sys
from dataclasses import replace
from subprocess import check_output

import pytest

from nested_pytest import run_pytest
from processes import interrupt
from support import BUTTON_LED, ROOT


def test_scenarios_are_played_at_once(pawl):
    """Opening a FIFO waits until its other end is opened."""
    os.mkfifo(pawl.folder / "meeting")
    firmware = pawl.source('int main(void) { return !fopen("meeting", MODE); }')
    for mode in "rw":
        pawl.scenario(firmware, ["delay: 1ms"], f"{mode}.yaml", f'defines: MODE="{mode}"')
    assert pawl.report(".", "--jobs=2")["passed"] == 2


def test_the_number_of_jobs_changes_no_byte(pawl, target):
    warned = pawl.source('#warning heed me\nint main(void) { puts("hello"); }')
    for i in range(3):
        pawl.scenario(BUTTON_LED, [f"delay: {3 - i}s"], f"{i}-passes.yaml")
        pawl.scenario(warned, [f"wait-serial: {i}"], f"{i}-warns-and-fails.yaml")
    pawl.scenario(BUTTON_LED, ["dealy: 1s"], "1-is-bad.yaml")
    pawl.scenario(BUTTON_LED, ["delay: 1s"], "1-takes-its-turn.yaml", "explore: {targets: [sim]}")

    def outputs(jobs):
        run = pawl("run", ".", f"--jobs={jobs}", "--junit=out.xml", "--target", target)
        report = (pawl.folder / "out.xml").read_text()
        return run.returncode, run.stdout, run.stderr.count("[-Wcpp]"), report

    alone = outputs(1)
    assert "4 passed, 3 failed, 1 could not run" in alone[1]
    assert alone[2] == 1
    assert outputs(5) == alone


@pytest.mark.parametrize("jobs", [0, -1, 257])
def test_a_bad_number_of_jobs_is_refused(pawl, jobs):
    assert "--jobs" in pawl.refuses(BUTTON_LED, f"--jobs={jobs}")


def endless(pawl, name):
    firmware = ROOT / "tools/benchmark/workloads/scale/follower.c"
    return pawl.scenario(firmware, ["delay: 876000h"], name)


def test_a_signal_ends_every_job(pawl):
    tests = [endless(pawl, f"{i}.yaml") for i in range(3)]
    with pawl.start("run", *tests, "--jobs=3") as run:
        interrupt(run, signal.SIGKILL, "firmware", 3)


def test_a_killed_pytest_leaves_nothing_running(pawl):
    words = ["-m", "pytest", "-p", "pytest_pawl", endless(pawl, "test_it.yaml")]
    variables = {"PYTHONPATH": str(ROOT / "pytest"), "PAWL": str(pawl.program)}
    with replace(pawl, program=sys.executable).start(*words, **variables) as run:
        interrupt(run, signal.SIGKILL, "firmware")


def test_pytest_lists_many_scenarios_at_once(pawl):
    for i in range(30):
        pawl.scenario(BUTTON_LED, ["delay: 1ms"], f"test_{i}.yaml", f"name: number {i}")
    pawl.write("test_15_bad.yaml", "steps: [")
    spy = pawl.script("spy", f"echo $1 >>calls; exec '{pawl.program}' \"$@\"")
    tests = run_pytest(pawl, f"--pawl-command={spy}")
    assert tests.pop("test_15_bad.yaml[sim]")[0] == "failure"
    assert tests == {f"number {i}[sim]": ("passed", "") for i in range(30)}
    assert (pawl.folder / "calls").read_text().count("list") == 1


def test_an_alias_stands_for_the_latest_anchor_of_its_name(pawl):
    steps = ["&a {delay: 1ms}", "*a", "&a {delay: &b 10ms}", "*a", "delay: *b"]
    assert pawl.passes(pawl.scenario(BUTTON_LED, steps))["time_us"] == 32_000


def test_reading_a_pin_does_not_list_the_tasks(pawl):
    words = [pawl.program, "drive", pawl.scenario(BUTTON_LED, ["delay: 1ms"])]
    lines = check_output(words, cwd=pawl.folder, env=pawl.environment, input=b"glance\nlook\n")
    glance, look = (json.loads(line)["view"] for line in lines.splitlines()[1:3])
    assert len(look.pop("tasks")) == 2
    assert glance == look


def test_unlocking_ten_times_the_mutexes_takes_about_ten_times_as_long(pawl):
    """On QEMU each instruction takes virtual time. The firmware also sleeps for a second."""
    hoard = ROOT / "tools/benchmark/workloads/scale/hoard.c"
    few_us, many_us = (
        pawl.passes(hoard, f"-DSIZE={size}", "--target=qemu")["time_us"] - 1_000_000
        for size in (100, 1000)
    )
    assert 5 * few_us < many_us < 15 * few_us

"""Threads on the Cortex-M33: their registers, stacks and faults, and searches of them."""

import re

import pytest

from devices import DEVICES, alone
from exploring import exhausts, finds, program
from support import ROOT, line_of

REGISTERS = ROOT / "qemu/tests/threads/registers.c"
FAULTS = ROOT / "qemu/tests/threads/faults.c"
STACK = ROOT / "qemu/tests/threads/stack.c"


@pytest.fixture(autouse=True)
def with_the_fpu(pawl):
    pawl.environment = pawl.environment | {"ARM_CC": "arm-none-eabi-gcc -mfloat-abi=softfp"}


@DEVICES
def test_floating_point_state_survives_preemption(pawl, device):
    assert pawl.passes("--target", device, REGISTERS)["serial"] == "intact\n"


def test_threads_run_without_the_harness(pawl):
    assert alone(pawl, REGISTERS).stdout == b"intact\n"


def test_an_overflow_without_the_harness_names_the_thread(pawl):
    printed = alone(pawl, FAULTS, "-DFAULT=RECURSION").stdout.decode()
    assert "stack overflow\n  in thread worker#2\n" in printed


@pytest.mark.parametrize(
    ("fault", "uses_fpu", "words"),
    [
        ("NULL_STORE", 0, "null"),
        ("NULL_STORE", 1, "null"),
        ("ASSERTION", 0, "zero"),
        ("RECURSION", 0, "stack overflow"),
        ("RECURSION", 1, "stack overflow"),
        ("BIG_FRAME", 0, "stack overflow"),
        ("INTERRUPT", 0, "stack overflow"),
        ("SWITCH", 1, "stack overflow"),
        ("LOOP", 1, "endless loop"),
    ],
)
@pytest.mark.parametrize("device", ["qemu", "pico2-model.harness"])
def test_a_fault_is_told_with_its_thread_and_line(pawl, device, fault, uses_fpu, words):
    defines = f"-DFAULT={fault}", f"-DUSES_FPU={uses_fpu}"
    failure = pawl.fails("--target", device, FAULTS, *defines, "--work-limit", 20)
    assert re.search(f"in thread worker#2: .*{words}", failure["message"])
    assert failure["line"] == line_of(FAULTS, f"/* {fault} */")
    if fault != "RECURSION":
        assert f"faults.c:{line_of(FAULTS, '/* CALLER */')}" in failure["report"]
    assert "of 256 bytes" in failure["report"]


@pytest.mark.parametrize("fault", ["NULL_STORE", "ASSERTION", "BIG_FRAME", "SWITCH", "LOOP"])
def test_the_machine_tells_a_fault_with_its_thread_and_callers(pawl, fault):
    failure = pawl.fails("--target", "pico2-model", FAULTS, f"-DFAULT={fault}", "-DUSES_FPU=1")
    assert "in thread worker#2" in failure["message"]
    for place in fault, "CALLER":
        assert f"faults.c:{line_of(FAULTS, f'/* {place} */')}" in failure["report"]


def test_a_masked_loop_is_placed_by_the_nmi(pawl):
    failure = pawl.fails("--target", "pico2-model.harness", FAULTS, "-DFAULT=MASKED_LOOP")
    assert "in thread worker#2: an endless loop with interrupts masked" in failure["message"]
    assert failure["line"] == line_of(FAULTS, "/* MASKED_LOOP */")


@DEVICES
def test_a_thread_may_end_the_firmware(pawl, device):
    assert "3" in pawl.fails("--target", device, FAULTS, "-DFAULT=EXIT")["report"].splitlines()[0]


@pytest.mark.parametrize(("fault", "uses_fpu"), [("NULL_STORE", 1), ("ASSERTION", 0)])
@DEVICES
def test_gdb_unwinds_into_the_thread(pawl, device, fault, uses_fpu):
    options = "--target", device, f"-DFAULT={fault}", f"-DUSES_FPU={uses_fpu}"
    run = pawl.debug("continue\nbacktrace\n", *options, FAULTS)
    for place in fault, "CALLER":
        assert re.search(rf"#\d.*faults.c:{line_of(FAULTS, f'/* {place} */')}\n", run.stderr)


def stack_used(pawl, device, *options):
    return int(pawl.passes("--target", device, *options)["serial"].removeprefix("!"))


@DEVICES
def test_the_mark_leaves_the_harness_out_and_is_enough(pawl, device):
    used = stack_used(pawl, device, STACK)
    assert used < 200
    assert stack_used(pawl, device, STACK, "--timeline") == used
    assert stack_used(pawl, device, STACK, "-DFRAME=208") == used + 200
    # The deepest frame may end in padding, which nothing writes.
    assert stack_used(pawl, device, STACK, "-DFRAME=208", f"-DSIZE={used + 208}") == used + 200
    failure = pawl.fails("--target", device, STACK, "-DFRAME=208", f"-DSIZE={used + 184}")
    assert "in thread use_harness: stack overflow" in failure["message"]


@DEVICES
def test_a_spinning_thread_does_not_starve_the_player(pawl, device):
    scenario = pawl.scenario(FAULTS, ["delay: 5ms"], head="defines: FAULT=LOOP")
    assert 5000 <= pawl.passes("--target", device, scenario)["time_us"] < 5500


RACE = """
    static PAWL_THREAD(512) low, high;
    static PAWL_SIGNAL(bool) event;
    static volatile float sum;
    static void handler(void) { pawl_signal_set(&event, true); }
    static void add(void *is_high)
    {
        if (is_high) { PAWL_BLOCK(pawl_signal_wait(&event, NULL)); } else { arm(0, handler, 1, 1); }
        const uint32_t state = GUARDED ? pawl_critical_enter() : 0;
        sum = sum + 1; /* here */
        if (GUARDED) { pawl_critical_exit(state); }
    }
    int main(void)
    {
        pawl_thread_start(&low, add, NULL, 1);
        pawl_thread_start(&high, add, &high, 2);
        pawl_run();
        PAWL_ASSERT(sum == 2);
    }"""


@pytest.mark.parametrize("device", ["m33", "pico2-model"])
def test_a_search_preempts_a_thread_between_its_accesses(pawl, device):
    source = program(pawl, RACE)
    story = "".join(finds(pawl, "--target", device, source, "-DGUARDED=0")["story"])
    assert f"interrupts `add` at {source}:{pawl.line_of(source, 'here')}" in story
    assert exhausts(pawl, "--target", device, source, "-DGUARDED=1")["schedules"] > 5

"""Firmware that loops, crashes or breaks a rule fails at its source line, marked HERE."""

import platform

import pytest

from support import PUPPET

QUICKLY = ["--work-limit", "3"]

# In a sanitized build, UBSan must let the firmware go on to its crash.
UNHALTED = {"UBSAN_OPTIONS": "halt_on_error=0"}

PLACES = {
    "main": "int main(void)\n{\n%s\n}",
    "a task": """PAWL_TASK(task, {})\n{\n%s\n}\nPAWL_END
        int main(void) { pawl_spawn(task, 1); pawl_run(); }""",
    "a handler": """static void handler(void)\n{\n%s\n}
        int main(void) { pawl_irq_attach(0, handler, 1); pawl_irq_enable(0); pawl_irq_pend(0); }""",
}

GLOBALS = """
    volatile int zero, count = 7;
    int not_volatile;
    int *volatile nowhere;
    void (*volatile no_function)(void);
    PAWL_SIGNAL(int) never;
    void idle(void) {}
"""

LOOPS = {
    "empty": "for (;;) {} // HERE",
    "goto": "again: goto again; // HERE",
    "on a flag": "while (!zero) {} // HERE",
    "on a plain flag": "while (!not_volatile) {} // HERE",
    "counting": "for (;;) { count++; } // HERE",
    "printing": 'for (;;) { puts("again"); } // HERE',
    "masked": "pawl_critical_enter();\nwhile (!zero) {} // HERE",
}

# The code, the kind of fault, and words of its message.
FAULTS = {
    "PAWL_ASSERT": ("PAWL_ASSERT(count == 8); // HERE", "assert", "count == 8"),
    "assert": ("assert(count < 0); // HERE", "assert", "count < 0"),
    "null store": ("*nowhere = 1; // HERE", "crash", "null"),
    "evident null": ("int *none = NULL; *none = 1; // HERE", "crash", "null"),
    "null call": ("no_function(); // HERE\ncount = 0;", "crash", "null"),
    "null in the library": ("count = strlen((char *)nowhere); // HERE", "crash", "null"),
    "abort": ("abort(); // HERE", "crash", "abort"),
    "trap": ("__builtin_trap(); // HERE", "crash", "trap"),
    "deadlock": ("pawl_wait_for_interrupt(); // HERE\ncount = 0;", "deadlock", "nothing is left"),
}

MISUSES = {
    "no such pin": ("main", "pawl_gpio_output(30, 0);", "pins run from 0 to 29"),
    "unclaimed pin": ("main", "pawl_gpio_write((pawl_output){3}, 1);", "not claimed"),
    "no such line": ("main", "pawl_irq_pend(240);", "no such interrupt line"),
    "priority 0": ("main", "pawl_irq_attach(1, idle, 0);", "from 1 to 7"),
    "priority 8": ("main", "pawl_irq_attach(1, idle, 8);", "from 1 to 7"),
    "no handler": ("main", "pawl_irq_enable(1); pawl_irq_pend(1);", "has no handler"),
    "no choice": ("main", "pawl_test_choose(0);", "at least one choice"),
    "busy pool": ("a task", "pawl_spawn(task, 1);", "pool is busy"),
    "run in a task": ("a task", "pawl_run();", "may not call it"),
    "run in a handler": ("a handler", "pawl_run();", "may not call it"),
    "masked await": (
        "a task",
        "pawl_critical_enter(); PAWL_AWAIT(pawl_yield());",
        "inside a critical section",
    ),
    "wait into the stack": (
        "a task",
        "PAWL_AWAIT(pawl_signal_wait(&never, &(int){0}));",
        "memory on the stack",
    ),
}

CLAIMS = {
    "pin": ("pawl_gpio_input(5, PAWL_PULL_UP);", "pawl_gpio_output(5, 0);"),
    "UART": ("pawl_uart_console();", "pawl_uart_console();"),
    "line": ("pawl_irq_attach(2, idle, 1);", "pawl_irq_attach(2, idle, 2);"),
}


def program(pawl, place, code):
    return pawl.source(GLOBALS + PLACES[place] % code)


def assert_blamed(pawl, failure, kind):
    where = (failure["kind"], failure.get("file"), failure.get("line"))
    assert where == (kind, "main.c", pawl.line_of("main.c", "HERE")), failure["report"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("code", LOOPS.values(), ids=LOOPS)
def test_an_endless_loop(pawl, compiler, place, code):
    assert_blamed(pawl, pawl.fails(program(pawl, place, code), *QUICKLY), "livelock")


def test_a_loop_that_the_optimiser_leaves_no_line_is_blamed_on_its_function(pawl, compiler):
    firmware = pawl.source("int main(void) { for (unsigned turn = 0;; turn++) {} } // HERE")
    assert_blamed(pawl, pawl.fails(firmware), "livelock")


@pytest.mark.parametrize("place", ["a task", "a handler"])
@pytest.mark.parametrize("code", LOOPS.values(), ids=LOOPS)
def test_an_endless_loop_under_a_scenario(pawl, place, code):
    # Printing lets time pass, so that loop lasts until the timeout.
    step = f"wait-serial: {{text: done, timeout: {'10s' if 'puts' in code else '1h'}}}"
    scenario = pawl.scenario(program(pawl, place, code), [step])
    failure = pawl.fails(scenario, *QUICKLY)
    assert f"main.c:{pawl.line_of('main.c', 'HERE')}" in failure["report"]


@pytest.mark.parametrize(("code", "kind", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault(pawl, compiler, code, kind, words):
    failure = pawl.fails(program(pawl, "a task", "pawl_work(pawl_ms(5));\n" + code), **UNHALTED)
    assert_blamed(pawl, failure, kind)
    assert words in failure["message"]
    assert failure["time_us"] == 5000


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors do not trap")
def test_a_division_by_zero(pawl, compiler):
    failure = pawl.fails(program(pawl, "a handler", "count /= zero; // HERE"), **UNHALTED)
    assert_blamed(pawl, failure, "crash")
    assert "division by zero" in failure["message"]


def test_a_stack_overflow(pawl, compiler):
    firmware = pawl.source("""
        int dive(volatile int *up) { volatile int it = *up; return dive(&it) + it; } // HERE
        int main(void) { return dive(&(int){0}); }
    """)
    failure = pawl.fails(firmware)
    assert_blamed(pawl, failure, "crash")
    assert "stack overflow" in failure["message"]


@pytest.mark.parametrize(("place", "code", "words"), MISUSES.values(), ids=MISUSES)
def test_a_misuse(pawl, place, code, words):
    failure = pawl.fails(program(pawl, place, code + " // HERE\ncount = 0;"))
    assert_blamed(pawl, failure, "misuse")
    assert words in failure["message"]


@pytest.mark.parametrize(("first", "second"), CLAIMS.values(), ids=CLAIMS)
def test_a_second_claim_names_both(pawl, first, second):
    failure = pawl.fails(program(pawl, "main", f"{first} // FIRST\n{second} // HERE"))
    assert_blamed(pawl, failure, "misuse")
    assert failure["message"].endswith(f"at main.c:{pawl.line_of('main.c', 'FIRST')}")


def test_a_deadlock_says_what_each_task_waits_on(pawl):
    firmware = program(pawl, "a task", "PAWL_AWAIT(pawl_signal_wait(&never, NULL)); // HERE")
    failure = pawl.fails(firmware)
    line = pawl.line_of(firmware, "HERE")
    assert failure["kind"] == "deadlock"
    assert f"waits on pawl_signal_wait(&never, NULL) at main.c:{line}" in failure["report"]


@pytest.mark.parametrize("status", [1, 256, -1])
def test_a_status_other_than_zero(pawl, status):
    firmware = program(pawl, "main", f"return {status};")
    for test in [firmware, pawl.scenario(firmware, ["delay: 1ms"])]:
        assert f"exited with status {status} " in pawl.fails(test)["message"]


def test_steps_go_on_after_main_returns_zero(pawl):
    firmware = program(pawl, "main", 'pawl_gpio_output(3, 1); printf("bye");')
    steps = ["expect-hold: {pin: 3, value: 1, for: 1s}", "wait-serial: bye", "wait-serial: more"]
    failure = pawl.fails(pawl.scenario(firmware, steps))
    assert failure["line"] == 5
    assert "already exited" in failure["report"]


def test_a_fault_at_the_last_instant_still_fails(pawl):
    firmware = program(pawl, "a task", "PAWL_AWAIT(pawl_sleep(pawl_ms(5)));\nabort(); // HERE")
    assert_blamed(pawl, pawl.fails(pawl.scenario(firmware, ["delay: 5ms"])), "crash")


def test_the_other_tests_still_run(pawl):
    for name, code in enumerate([LOOPS["empty"], LOOPS["counting"], "*nowhere = 1;", "assert(0);"]):
        firmware = pawl.source(GLOBALS + PLACES["a task"] % code, f"{name}.c")
        pawl.scenario(firmware, ["delay: 1s"], f"{name}.yaml")
    pawl.scenario(PUPPET, ["delay: 1s"], "last.yaml")
    results = [test["result"] for test in pawl.report(".", *QUICKLY)["tests"]]
    assert results == ["failed"] * 4 + ["passed"]

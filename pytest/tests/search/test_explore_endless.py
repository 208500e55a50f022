"""Firmware that never ends: how far it is searched, and what hangs in it."""

import pytest

from exploring import (
    LITTLE_EFFORT,
    duel,
    exhausts,
    explore,
    finds,
    is_bounded,
    outcome,
    program,
)

HEARTBEAT = """
    PAWL_TASK(heartbeat, { pawl_output led; })
    {
        for (;;) {
            PAWL_AWAIT(pawl_sleep(pawl_ms(500)));
            pawl_gpio_toggle(self->led);
        }
    }
    PAWL_END
"""
BEAT = "pawl_spawn(heartbeat, 0, .led = pawl_gpio_output(25, false));"

# A search follows the plainest schedule for this many million steps before it calls it endless.
SHORT = "--work-limit=2"


def beating(pawl, shared, handler, task, main="", times=1):
    """Firmware with a heartbeat, a handler, and the task `worker` with the body that is given."""
    fields = "{ unsigned n; pawl_ticker ticker; PAWL_BRANCHES(2) limit; }"
    shared = f"{HEARTBEAT} {shared}\nPAWL_TASK(worker, {fields})\n{{\n{task}\n}}\nPAWL_END"
    return duel(pawl, shared, handler, f"{BEAT} pawl_spawn(worker, 1); {main} pawl_run();", times)


def replays(pawl, finding, *arguments):
    again = finds(pawl, *arguments, "--token", finding["token"], command="replay")
    assert (again["message"], again["story"]) == (finding["message"], finding["story"])


# ---- The horizon ----

COUNTS = "static volatile unsigned pending, produced; static unsigned consumed;"
PRODUCE = "pending++; produced++;"
BALANCE = """uint32_t s = pawl_critical_enter();
    PAWL_ASSERT(consumed + pending == produced); pawl_critical_exit(s);"""
NAP = "PAWL_AWAIT(pawl_sleep(pawl_ms(10)));"


@pytest.mark.parametrize("every", [20, 3000])
def test_a_race_in_code_that_seldom_runs(pawl, every):
    flush = f"if (++self->n % {every} == 0) {{ consumed += pending; pending = 0; {BALANCE} }}"
    firmware = beating(pawl, COUNTS, PRODUCE, f"for (;;) {{ {NAP} {flush} }}")
    finding = finds(pawl, firmware, "--work-limit=10")
    assert finding["interruptions"] == 1
    assert f"At {'200 ms' if every == 20 else '30 s'}:" in finding["story"]
    replays(pawl, finding, firmware)


def test_a_race_that_shows_only_much_later(pawl):
    late = f"for (;;) {{ {NAP} if (++self->n == 200) {{ {BALANCE} }} }}"
    firmware = beating(pawl, COUNTS, PRODUCE, f"consumed += pending; pending = 0; {late}")
    assert "at 2 s" in finds(pawl, firmware, SHORT)["report"]


def test_a_race_that_needs_two_late_firings(pawl):
    handler = "PAWL_ASSERT(!(first == 25 && phase == 26)); first = phase;"
    task = f"for (;;) {{ {NAP} phase++; }}"
    firmware = beating(pawl, "static volatile unsigned phase, first;", handler, task, times=2)
    assert finds(pawl, firmware, SHORT)["interruptions"] == 2


def test_a_pass_says_how_far_it_holds_and_repeats(pawl):
    firmware = beating(pawl, COUNTS, PRODUCE, f"for (;; self->n++) {{ {NAP} }}")
    reports = [is_bounded(pawl, firmware, SHORT, f"--jobs={jobs}") for jobs in (1, 3)]
    assert reports[0]["bounds"] == reports[1]["bounds"]
    assert "The firmware can run for ever. Every moment of the first" in reports[0]["bounds"][0]
    wider = is_bounded(pawl, firmware, SHORT, "--effort=30")
    least = is_bounded(pawl, firmware, SHORT, "--effort=0")
    horizons = [it["tests"][0]["horizon_us"] for it in (least, reports[0], wider)]
    assert 150_000 <= horizons[0] < horizons[1] < horizons[2]


SERVE = "for (;;) { PAWL_AWAIT(pawl_semaphore_acquire(&work, 1)); %s }"
WORK = "static pawl_semaphore work;"
GIVE = "pawl_semaphore_release(&work, 1);"
TICK = """self->ticker = pawl_ticker_every(pawl_ms(250));
    for (;;) { PAWL_AWAIT(pawl_ticker_next(&self->ticker)); }"""


@pytest.mark.parametrize("task", [SERVE % "", SERVE % (NAP + 'puts("hi");'), TICK])
def test_states_that_differ_only_in_time_are_one(pawl, task):
    assert exhausts(pawl, beating(pawl, WORK, GIVE, task, times=2))["waits"] == []


@pytest.mark.parametrize(
    "late",
    [
        "PAWL_ASSERT(pawl_now().us < 20000000);",
        "PAWL_AWAIT(pawl_before(&self->limit, (pawl_instant){20000000}, pawl_sleep(pawl_ms(5))));"
        "PAWL_ASSERT(pawl_winner(&self->limit) == 0);",
    ],
)
def test_but_not_for_firmware_that_knows_the_time(pawl, late):
    assert outcome(pawl, beating(pawl, WORK, GIVE, SERVE % late), SHORT) == "assert"


def test_nor_while_a_far_timer_draws_nearer(pawl):
    task = "PAWL_AWAIT(pawl_sleep(pawl_minutes(10))); PAWL_ASSERT(false);"
    assert outcome(pawl, beating(pawl, "", "", task), SHORT) == "assert"


# ---- Hangs ----

READY = "static pawl_waker done; static volatile bool ready;"
WAKE = "ready = true; pawl_waker_wake(&done);"
LOSES = "if (!ready) { PAWL_AWAIT(pawl_waker_wait(&done, false)); } /* HANGS */"
KEEPS = "PAWL_AWAIT(pawl_waker_wait(&done, ready));"


@pytest.mark.parametrize("options", [[], ["--until=2s"], ["--jobs=2"], ["--target=pico2-model"]])
def test_a_heartbeat_hides_no_hung_task(pawl, options):
    firmware = beating(pawl, READY, WAKE, LOSES)
    finding = finds(pawl, firmware, SHORT, *options)
    assert (finding["kind"], finding["line"]) == ("deadlock", pawl.line_of(firmware, "HANGS"))
    assert "`worker` waits here for good" in finding["message"]
    replays(pawl, finding, firmware)


BLOCKS = "if (!ready) { PAWL_BLOCK(pawl_waker_wait(&done, false)); }"


@pytest.mark.parametrize(
    ("shared", "main"),
    [
        ("", "PAWL_BLOCK(pawl_sleep(pawl_ms(1)));" + BLOCKS),
        (
            f"static PAWL_THREAD(1024) reader; static void read(void *unused) {{ {BLOCKS} }}",
            "pawl_thread_start(&reader, read, NULL, 1); pawl_run();",
        ),
    ],
)
def test_nor_a_hung_thread(pawl, shared, main):
    firmware = duel(pawl, HEARTBEAT + READY + shared, WAKE, BEAT + main)
    finding = finds(pawl, firmware, SHORT)
    assert finding["kind"] == "deadlock"
    replays(pawl, finding, firmware)


def test_nor_does_an_end_hide_a_hung_main(pawl):
    firmware = duel(pawl, READY, "ready = true;", "if (!ready) pawl_wait_for_interrupt();")
    finding = finds(pawl, firmware, "--until=1s")
    assert "`main` waits here for good" in finding["message"]
    replays(pawl, finding, firmware)


SLOW = """PAWL_TASK(slow, {}) { PAWL_AWAIT(pawl_sleep(pawl_minutes(2))); %s } PAWL_END"""


@pytest.mark.parametrize(
    ("shared", "task", "main"),
    [
        ("", KEEPS, ""),
        (SLOW % "pawl_waker_wake(&done);", LOSES, "pawl_spawn(slow, 1);"),
        (
            "",
            "if (!ready) { PAWL_AWAIT(pawl_within(&self->limit, pawl_hours(99),"
            " pawl_waker_wait(&done, false))); }",
            "",
        ),
    ],
    ids=["it ends", "something wakes it late", "it has a timeout"],
)
def test_a_wait_that_ends_is_no_hang(pawl, shared, task, main):
    report = explore(pawl, beating(pawl, READY + shared, WAKE, task, main), SHORT, "--effort=1")
    assert report["findings"] == []


def test_a_server_that_is_only_ever_aborted_does_not_hang(pawl):
    shared = f"""{HEARTBEAT} {WORK} static pawl_handle handle; static volatile bool is_early;
        PAWL_TASK(server, {{}}) {{ {SERVE % ""} }} PAWL_END"""
    main = f"{BEAT} pawl_spawn_into(&handle, server, 1); if (is_early) pawl_abort(&handle);"
    exhausts(pawl, duel(pawl, shared, "is_early = true;", main + "pawl_run();"))


@pytest.mark.parametrize("options", [[], ["--until=1200ms"]])
def test_nor_does_one_that_is_started_again_for_each_request(pawl, options):
    shared = f"""{WORK} PAWL_TASK(once, {{}}) {{ PAWL_AWAIT(pawl_semaphore_acquire(&work, 1)); }}
        PAWL_END"""
    task = "for (;;) { (void)!pawl_try_spawn(once, 1); PAWL_AWAIT(pawl_sleep(pawl_ms(700))); }"
    assert outcome(pawl, beating(pawl, shared, GIVE, task), LITTLE_EFFORT, *options) != "deadlock"


def test_tasks_of_a_pool_may_swap_their_parts(pawl):
    shared = f"""{HEARTBEAT} {WORK} static volatile bool is_early;
        PAWL_TASK_POOL(twin, 2, {{ bool serves; }})
        {{ if (self->serves) {{ {SERVE % ""} }} }} PAWL_END"""
    main = f"""{BEAT} const bool first = is_early;
        pawl_spawn(twin, 1, .serves = first); pawl_spawn(twin, 1, .serves = !first); pawl_run();"""
    exhausts(pawl, duel(pawl, shared, "is_early = true;", main))


def test_a_wait_that_ends_only_in_some_schedules_is_listed(pawl):
    firmware = beating(pawl, READY, WAKE, f"{LOSES}\n for (;;) {{ {NAP} }}")
    (wait,) = exhausts(pawl, firmware)["waits"]
    place = f"firmware.c:{pawl.line_of(firmware, 'HANGS')}"
    assert (
        wait == f"In some schedules `worker` keeps running; in others it waits for good at {place}."
    )
    assert wait in pawl("explore", firmware).stdout


@pytest.mark.parametrize("options", [[], ["--release"], ["--until=1s"]])
def test_something_must_happen_eventually(pawl, options):
    shared = f"{READY} static bool is_served;\nPAWL_TEST_EVENTUALLY(is_served); /* MUST */"
    rest = f"\n{NAP} is_served = true; for (;;) {{ {NAP} }}"
    firmware = beating(pawl, shared, WAKE, LOSES + rest)
    finding = finds(pawl, firmware, SHORT, *options)
    assert (finding["kind"], finding["line"]) == ("assert", pawl.line_of(firmware, "MUST"))
    assert "is_served" in finding["report"]
    replays(pawl, finding, firmware)
    mended = beating(pawl, shared, WAKE, KEEPS + rest)
    assert explore(pawl, mended, SHORT, LITTLE_EFFORT, *options)["findings"] == []


def test_a_plain_run_checks_that_as_main_returns(pawl, target):
    source = "static volatile int n;\nPAWL_TEST_EVENTUALLY(n == 1);\nint main(void) { n = LAST; }"
    firmware = program(pawl, source)
    pawl.passes(firmware, "-DLAST=1", "--target", target)
    assert "n == 1, eventually" in pawl.fails(firmware, "-DLAST=2", "--target", target)["report"]


def test_firmware_that_idles_for_good_is_told_of_until(pawl):
    main = """for (;;) {
        const uint32_t s = pawl_critical_enter();
        if (!ready) pawl_wait_for_interrupt();
        pawl_critical_exit(s);
        ready = false; }"""
    firmware = duel(pawl, READY, "ready = true;", main, times=2)
    assert "--until 1s" in finds(pawl, firmware)["report"]
    exhausts(pawl, firmware, "--until=1s")


# ---- Time in running code ----


@pytest.mark.parametrize("target", ["m33", "pico2-model"])
def test_time_passes_between_two_readings_of_the_clock(pawl, target):
    source = """
        __attribute__((noinline)) static uint32_t now(void) { return (uint32_t)pawl_now().us; }
        int main(void)
        {
            const uint32_t deadline = now() + 1000;
            pawl_work(pawl_us(990));
            const uint32_t first = now();
            if (first < deadline) { PAWL_ASSERT(deadline - (FIXED ? first : now()) <= 1000); }
        }"""
    arguments = (program(pawl, source), f"--target={target}")
    finding = finds(pawl, *arguments, "-DFIXED=0")
    assert "passes before `main` reads the clock again" in finding["report"]
    replays(pawl, finding, arguments[0], "-DFIXED=0")
    exhausts(pawl, *arguments, "-DFIXED=1")


def test_a_handler_stamps_a_later_time_than_main_has_read(pawl):
    main = "const uint32_t now = (uint32_t)pawl_now().us; PAWL_ASSERT(now - stamp < 1000000);"
    stamps = "stamp = (uint32_t)pawl_now().us;"
    assert outcome(pawl, duel(pawl, "static volatile uint32_t stamp;", stamps, main)) == "assert"


@pytest.mark.parametrize("naps", ["self->n < 3", "true"])
def test_a_firing_comes_so_that_its_timer_runs_out_in_running_code(pawl, naps):
    shared = f"""{WORK} PAWL_INTERRUPT_EXECUTOR(urgent); static volatile int is_inside;
        PAWL_TASK(debounce, {{}})
        {{
            PAWL_AWAIT(pawl_semaphore_acquire(&work, 1));
            PAWL_AWAIT(pawl_sleep(pawl_ms(30)));
            PAWL_ASSERT(!is_inside);
        }}
        PAWL_END
        PAWL_TASK(slow, {{ unsigned n; }})
        {{
            for (; {naps}; self->n++) {{
                PAWL_AWAIT(pawl_sleep(pawl_ms(700)));
                is_inside = 1;
                is_inside = 0;
            }}
        }}
        PAWL_END"""
    main = """pawl_executor_start(urgent, 1, 1); pawl_spawn_on(urgent, debounce, 1);
        pawl_spawn(slow, 1); pawl_run();"""
    firmware = duel(pawl, shared, GIVE, main)
    finding = finds(pawl, firmware, SHORT)
    assert finding["kind"] == "assert"
    replays(pawl, finding, firmware)


def test_a_call_that_recurs_in_a_long_loop_does_not_make_that_endless(pawl):
    source = """
        static volatile unsigned sink;
        __attribute__((noipa)) static void mark(void) { sink = 1; }
        int main(void)
        {
            for (volatile unsigned round = 0; round < 100; round++) {
                for (volatile unsigned i = 0; i < 300; i++) {}
                mark(), mark(), mark(), mark(), mark();
            }
        }"""
    exhausts(pawl, program(pawl, source))


DELAYS = {
    "in memory": "for (volatile unsigned i = 0; i < TURNS; i++) {}",
    "down to zero": 'for (unsigned i = TURNS; i; i--) { __asm__ volatile("nop"); }',
    "or a flag": "for (unsigned i = 0; i < TURNS && counted < 9; i++) {}",
}


@pytest.mark.parametrize("delay", DELAYS)
@pytest.mark.parametrize("turns", [30000, 4000000000])
def test_a_delay_that_counts_hides_no_code_behind_it(pawl, delay, turns):
    source = f"""
        static volatile unsigned pulses, counted;
        static void count(void) {{ pulses++; counted++; }}
        int main(void)
        {{
            pawl_irq_attach(0, count, 1);
            pawl_irq_enable(0);
            pawl_test_irq(0, 1);
            for (unsigned total = 0;;) {{
                {DELAYS[delay]}
                total += pulses;
                pulses = 0;
                pawl_irq_disable(0);
                PAWL_ASSERT(total + pulses == counted);
                pawl_irq_enable(0);
            }}
        }}"""
    words = [f"-DTURNS={turns}U", "--until=200ms", "--work-limit=2", "--as-shipped", "--time=20s"]
    report = explore(pawl, program(pawl, source), *words)
    assert report["result"] == "found" or "shorten it for the test" in report["bounds"][0]

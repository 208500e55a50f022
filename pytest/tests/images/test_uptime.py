"""What shows only after minutes or weeks of ticks."""

import pytest

from exploring import LITTLE_EFFORT, PASSES, finds, outcome
from imaging import image


def superloop(pawl, body, tick="", before="", cycles=100000, rest='__asm__("wfi");'):
    source = f"""
        static volatile uint32_t ms;
        {before}
        void SysTick_Handler(void) {{ {tick or "ms++;"} }}
        int main(void)
        {{
            (void)ms; /* As a kernel does that starts a timer. */
            start_tick({cycles});
            enable_line(5, 0x40);
            for (uint32_t start = ms;;) {{
                const uint32_t now = ms;
                {body}
                {rest}
            }}
        }}"""
    return image(pawl, source, "-w")


def finds_and_replays(pawl, *words):
    finding = finds(pawl, *words)
    assert pawl(*finding["replay"].split()[1:]).returncode == 1
    return finding


BY_SUM = "if (now >= start + 100) { assert(now - start >= 100); start = now; }"


@pytest.mark.parametrize("test", ["== 60000", ">= 86400000", "== 1 << 16"])
def test_a_count_that_starts_again_is_no_clock_and_hides_no_wrap(pawl, test):
    words = {"before": "static volatile uint32_t age;"}
    words["tick"] = f"ms++; if (++age {test}) {{ age = 0; }}"
    check = "assert(age < 86400000);"
    assert outcome(pawl, superloop(pawl, check, **words), "--effort=1") in PASSES
    assert (
        "49 days" in finds(pawl, superloop(pawl, check + BY_SUM, **words), "--effort=1")["report"]
    )


@pytest.mark.parametrize(
    ("has_come", "results"), [("now >= next", ["assert"]), ("(int32_t)(now - next) >= 0", PASSES)]
)
def test_a_deadline_that_begins_as_a_constant_starts_as_late_as_the_clock(pawl, has_come, results):
    body = f"if ({has_come}) {{ assert(now - last >= 990); last = now; next += 1000; }}"
    app = superloop(pawl, body, before="static volatile uint32_t next = 1000, last;")
    assert outcome(pawl, app, "--effort=1") in results


def test_a_time_that_is_read_before_the_tick_starts_is_late_too(pawl):
    source = f"""
        static volatile uint32_t ms;
        void SysTick_Handler(void) {{ ms++; }}
        int main(void)
        {{
            uint32_t start = ms;
            for (start_tick(100000);;) {{
                const uint32_t now = ms;
                assert(now - start < 200);
                {BY_SUM}
                __asm__("wfi");
            }}
        }}"""
    assert "49 days" in finds_and_replays(pawl, image(pawl, source), "--effort=1")["report"]


def test_a_wrap_is_replayed_in_a_loop_that_counts_and_never_sleeps(pawl):
    app = superloop(pawl, BY_SUM, before="static volatile uint32_t turns;", rest="turns++;")
    assert "49 days" in finds_and_replays(pawl, app, "--effort=1")["report"]


def test_a_count_of_every_tenth_tick_wraps_ten_times_later(pawl):
    tick = "static uint8_t part; if (++part == 10) { part = 0; ms++; }"
    assert "49 days" in finds(pawl, superloop(pawl, BY_SUM, tick, cycles=10000))["report"]


EVENTS = {
    "before": "static volatile uint32_t events, raised, handled, part;"
    "void TIMER_IRQHandler(void) { events |= 1; }",
    "body": "if (events & 1) { events &= ~1; }"
    "if (events & 2) { mask(); events &= ~2; unmask(); handled++; }",
}
RAISES = "ms++; if (++part == {}) {{ part = 0; assert(raised++ == handled); events |= 2; }}"


@pytest.mark.parametrize(
    ("tick", "words"),
    [("events |= 1;" + RAISES.format(9000), []), (RAISES.format(1000), ["--irq=5:2"])],
    ids=["alone", "behind a firing"],
)
def test_a_rare_branch_of_the_tick_meets_code_that_always_runs(pawl, tick, words):
    app = superloop(pawl, tick=tick, **EVENTS)
    assert "raised++ == handled" in finds_and_replays(pawl, app, *words, "--effort=40")["message"]


@pytest.mark.parametrize(("ticks", "results"), [(30000, PASSES), (100000, ["assert"])])
def test_what_must_happen_eventually_has_over_a_minute_of_ticks(pawl, ticks, results):
    model = "#include <pawl/test.h>\nextern volatile uint32_t total;\n"
    model = pawl.write(
        "model.c", model + "PAWL_TEST_EVENTUALLY(total);\nvoid pawl_test_setup(void) {}\n"
    )
    app = superloop(pawl, f"total = now > {ticks};", before="volatile uint32_t total;")
    assert outcome(pawl, app, "--model", model, LITTLE_EFFORT, "--preemptions=0") in results

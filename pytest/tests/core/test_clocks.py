"""Extra clocks: what counts as a deadlock, what the search catches, misuse, and what they cost."""

import json
import re

import pytest

from exploring import exhausts, finds
from support import FIRMWARE, ROOT

WRAP = ROOT / "core/tests/explore/counter_wrap.c"

PROGRAM = """
#include <pawl/test.h>
PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768, .depth = 2);
static pawl_clock rtc, millis, unset;
static PAWL_SIGNAL(int) never;
static void nothing(pawl_clock_callback *callback) {}
static pawl_clock_callback timer = {.clock = &rtc, .function = nothing};
%s
PAWL_TASK(user, { PAWL_BRANCHES(2) race; }) {
%s /* HERE */
}
PAWL_END
int main(void) {
    rtc = pawl_soft_counter_attach(crystal, 0, 5);
    millis = pawl_clock_at_rate(&rtc, 1000);
    pawl_spawn(user, 1);
    pawl_run();
}
"""
ACQUIRE = "pawl_clock_acquire(&rtc);"
NEVER = "pawl_signal_wait(&never, NULL)"


def firmware(pawl, body, declarations=""):
    return pawl.source(PROGRAM % (declarations, body))


@pytest.mark.parametrize(
    "wait",
    [NEVER, "pawl_clock_sleep(&millis, PAWL_NEVER_TICKS)"],
    ids=["signal", "endless sleep"],
)
def test_a_running_counter_hides_no_deadlock(pawl, target, wait):
    name = firmware(pawl, f"{ACQUIRE} PAWL_AWAIT(pawl_clock_sleep(&rtc, 9)); PAWL_AWAIT({wait});")
    failure = pawl.fails("--target", target, name)
    assert failure["kind"] == "deadlock"
    assert failure["time_us"] < 1000
    assert f"waits on {wait}" in failure["report"]


def test_the_search_finds_that_deadlock_too(pawl):
    assert finds(pawl, firmware(pawl, f"{ACQUIRE} PAWL_AWAIT({NEVER});"))["kind"] == "deadlock"


def test_a_running_counter_ends_no_wait_for_an_interrupt(pawl, target):
    name = firmware(pawl, f"{ACQUIRE} pawl_wait_for_interrupt(); PAWL_ASSERT(false);")
    pawl.passes("--target", target, pawl.scenario(name, ["delay: 10s"]))


def test_a_timer_whose_interrupt_is_disabled_is_a_deadlock(pawl, target):
    name = firmware(pawl, "pawl_irq_disable(0); PAWL_AWAIT(pawl_clock_sleep(&millis, 3));")
    failure = pawl.fails("--target", target, name)
    assert failure["kind"] == "deadlock"
    assert failure["time_us"] < 4000


@pytest.mark.parametrize(("held_off_ms", "wraps_lost"), [(127, 0), (300, 1)])
def test_a_counter_that_always_interrupts_loses_wraps_as_hardware_does(
    pawl, target, held_off_ms, wraps_lost
):
    narrow = "PAWL_SOFT_COUNTER(narrow, .bits = 8, .hertz = 1000, .always_interrupts = true);"
    body = f"""millis = pawl_soft_counter_attach(narrow, 1, 5);
    pawl_clock_acquire(&millis);
    PAWL_AWAIT(pawl_sleep(pawl_ms(1023)));
    pawl_irq_disable(1);
    PAWL_AWAIT(pawl_sleep(pawl_ms({held_off_ms})));
    PAWL_ASSERT(pawl_clock_now(&millis).count == 1023 + {held_off_ms} - 256 * {wraps_lost});"""
    pawl.passes("--target", target, firmware(pawl, body, narrow))


def test_the_search_sees_beyond_a_sleep_of_many_wraps(pawl):
    body = "PAWL_AWAIT(pawl_clock_sleep(&millis, 86400000)); PAWL_ASSERT(false);"
    assert finds(pawl, firmware(pawl, body))["kind"] == "assert"


def test_a_reading_at_any_point_of_a_long_sleep_loses_no_wrap(pawl):
    body = f"""{ACQUIRE} pawl_clock_callback_at(&timer, (pawl_tick){{&rtc, 9 * 65536 + 32768}});
    PAWL_AWAIT(pawl_sleep(pawl_ms(250 * pawl_test_choose(76))));
    PAWL_ASSERT(pawl_clock_now(&millis).count == pawl_now().us / 1000);
    PAWL_AWAIT(pawl_sleep_until((pawl_instant){{19000001}}));
    PAWL_ASSERT(!pawl_clock_callback_stop(&timer) && pawl_clock_now(&millis).count == 19000);"""
    exhausts(pawl, firmware(pawl, body), "--interruptions", "0")


def test_a_counter_keeps_time_through_an_idle_month(pawl):
    body = f"""{ACQUIRE} PAWL_AWAIT(pawl_sleep(pawl_hours(720)));
    PAWL_AWAIT(pawl_clock_sleep_until((pawl_tick){{&millis, 2592000125}}));"""
    assert pawl.passes(firmware(pawl, body))["time_us"] == 2592000125000


def test_using_a_clock_does_not_put_off_an_interrupt_that_is_on_its_way(pawl):
    """The compare is 5 ms early by now, and has matched when the clock is acquired again."""
    slow = "PAWL_SOFT_COUNTER(slow, .bits = 16, .hertz = 1000, .latency = {5000});"
    body = f"""rtc = pawl_soft_counter_attach(slow, 1, 5);
    {ACQUIRE} PAWL_AWAIT(pawl_clock_sleep(&rtc, 9));
    pawl_clock_callback_at(&timer, (pawl_tick){{&rtc, 50}});
    PAWL_AWAIT(pawl_sleep_until((pawl_instant){{48000}}));
    {ACQUIRE} pawl_clock_release(&rtc);
    PAWL_AWAIT(pawl_sleep_until((pawl_instant){{50001}}));
    PAWL_ASSERT(!pawl_clock_callback_stop(&timer));"""
    pawl.passes(firmware(pawl, body, slow))


def test_reports_and_traces_show_each_change_in_the_depth_of_sleep(pawl, target):
    nap = "PAWL_AWAIT(pawl_clock_sleep(&millis, 5));"
    name = firmware(pawl, f"{nap} {nap} PAWL_AWAIT({NEVER});")
    trace = pawl.write("sleeps.json", "")
    report = pawl.fails("--target", target, "--trace", trace, name)["report"]
    assert re.findall(r"ms  sleep +(.*)", report) == ["at depth 2", "at any depth"]
    events = json.loads((pawl.folder / trace).read_text())["traceEvents"]
    assert [each["args"]["depth"] for each in events if each["name"] == "sleep depth"] == [2, 255]


def test_a_week_of_sleeps_ends_on_the_microsecond(pawl):
    body = f"""{ACQUIRE} PAWL_AWAIT(pawl_clock_sleep_until((pawl_tick){{&millis, 604800000}}));"""
    assert pawl.passes(firmware(pawl, body))["time_us"] == 604800 * 10**6


@pytest.mark.parametrize("case", range(3))
def test_the_search_catches_an_extension_that_counts_wraps(pawl, case):
    finding = finds(pawl, WRAP, "-DNAIVE", f"-DCASE={case}")
    assert (finding["kind"], finding["interruptions"]) == ("assert", 1)


@pytest.mark.parametrize(
    ("source", "right", "wrong", "case", "kind"),
    [
        ("clock.c", "pawl_critical_enter()", "pawl_port_masked()", 2, "assert"),
        ("counter.c", "pawl_counter_read(counter) >= compare", "now >= compare", 3, "deadlock"),
    ],
    ids=["an unmasked reading", "a compare that slips past"],
)
def test_the_search_catches_a_slip_in_the_core(pawl, source, right, wrong, case, kind):
    """A source among the firmware's files replaces the library's."""
    core = ROOT / "core/src/time"
    slipped = pawl.write(source, (core / source).read_text().replace(right, wrong))
    assert finds(pawl, WRAP, slipped, f"-I{core}", f"-DCASE={case}")["kind"] == kind


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pawl_clock_now(&millis);", "see pawl_clock_acquire"),
        ("PAWL_AWAIT(pawl_clock_sleep_until((pawl_tick){&rtc, 5}));", "see pawl_clock_acquire"),
        ("pawl_clock_release(&rtc);", "released more often"),
        ("PAWL_AWAIT(pawl_clock_sleep(&unset, 1));", "not set up"),
        ("pawl_clock_ticks_in(&unset, pawl_ms(1));", "not set up"),
        ("pawl_critical_enter(); PAWL_AWAIT(pawl_clock_sleep(&rtc, 1));", "critical section"),
        ("pawl_ticks_between((pawl_tick){&rtc}, (pawl_tick){&millis});", "different clocks"),
        ("pawl_clock_callback_at(&timer, (pawl_tick){&millis});", "not of the callback's clock"),
        ("timer.function = NULL; pawl_clock_callback_after(&timer, 1);", "and a function"),
        ("timer.clock = &pawl_system_clock; pawl_clock_callback_stop(&timer);", "pawl_callback"),
        ("pawl_clock_callback own = timer; pawl_clock_callback_after(&own, 1);", "on the stack"),
        ("pawl_clock_ticker_with(&rtc, 0, PAWL_SKIP);", "needs a period"),
        ("pawl_clock_at_rate(&rtc, 0);", "above 0"),
        ("pawl_clock_scaled(&rtc, 1, 0);", "above 0"),
        ("pawl_clock_scaled(&rtc, 1 << 17, 1);", "32-bit numbers"),
        ("pawl_clock_shifted(&rtc, 32);", "at most 31 bits"),
        ("pawl_counter_attach(&crystal.counter);", "already attached"),
        ("static pawl_counter bare; pawl_counter_attach(&bare);", "needs a driver"),
    ],
)
def test_misuse_is_told_with_its_line(pawl, body, words):
    name = firmware(pawl, body)
    failure = pawl.fails(name)
    assert (failure["kind"], failure["line"]) == ("misuse", pawl.line_of(name, "/* HERE */"))
    assert words in failure["message"]


@pytest.mark.parametrize(
    ("traits", "words"),
    [
        (".bits = 33, .hertz = 1", "from 8 to 32 bits"),
        (".bits = 16", "needs a frequency"),
        (".bits = 16, .hertz = 1, .count = 65536", "does not fit"),
        (".bits = 8, .hertz = 1000, .latency = {128000}", "half a wrap"),
    ],
)
def test_an_impossible_counter_is_refused(pawl, traits, words):
    attach = "pawl_soft_counter_attach(odd, 1, 1);"
    name = firmware(pawl, attach, f"PAWL_SOFT_COUNTER(odd, {traits});")
    failure = pawl.fails(name)
    assert (failure["kind"], failure["line"]) == ("misuse", pawl.line_of(name, "/* HERE */"))
    assert words in failure["message"]


@pytest.mark.parametrize(
    "wait", ["pawl_clock_sleep(&rtc, pawl_ms(1))", "pawl_sleep_until(pawl_clock_now(&rtc))"]
)
def test_ticks_and_microseconds_do_not_mix(pawl, wait):
    assert "incompatible type" in pawl.refuses(firmware(pawl, f"PAWL_AWAIT({wait});"))


@pytest.mark.parametrize(("driver", "limit"), [("-DBARE", 250), ("-DSOFT", 580)])
def test_no_masked_stretch_is_long_or_grows_with_the_timers(pawl, driver, limit):
    steps = ["wait-serial: done"]
    scenario = pawl.scenario(FIRMWARE / "clock_crowd.c", steps, head=f"limits: {{masked: {limit}}}")

    def longest(tasks):
        result = pawl.passes("--target", "qemu", scenario, driver, f"-DTASKS={tasks}")
        return next(each["value"] for each in result["measures"] if each["kind"] == "masked")

    # A division's length depends on its operands.
    assert longest(256) <= longest(4) + 30

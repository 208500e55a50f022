"""What a result says of the search itself: which handlers ran, and how far it got."""

import re

import pytest

from exploring import LOST_UPDATE, duel, exhausts, explore, finds, program

MISTAKES = {
    "pawl_irq_enable(0);": ("", "line 0: .* never enabled"),
    "pawl_test_irq(0, 1);": ("", "no choice to make, and the handler `tick` never ran"),
    "pawl_test_irq(0,": ("pawl_test_irq(1,", "line 1: .* has no handler"),
    "pawl_irq_attach(0, tick, 1);": (
        "pawl_irq_attach(0, tick, 1); pawl_critical_enter();",
        "line 0: .* masked",
    ),
}


@pytest.mark.parametrize("target", ["m33", "pico2-model"])
@pytest.mark.parametrize("statement", MISTAKES)
def test_a_search_that_tests_nothing_is_an_error(pawl, statement, target):
    replacement, cause = MISTAKES[statement]
    firmware = program(pawl, LOST_UPDATE.replace(statement, replacement))
    report = explore(pawl, firmware, f"--target={target}")
    assert report["result"] == "error"
    assert re.search(cause, report["message"])


def test_a_line_that_is_polled_needs_no_handler(pawl):
    source = """#include <pawl_cmsis.h>
        int main(void) { pawl_test_irq(3, 1); while (!NVIC_GetPendingIRQ(3)) {} }"""
    exhausts(pawl, program(pawl, source))


def test_a_result_lists_the_handlers_and_what_they_preempted(pawl):
    source = """
        static volatile int n;
        static void low(void) { n++; }
        static void high(void) { n += 2; }
        static void spare(void) {}
        static void device(void) { n += 3; }
        PAWL_TASK(chore, {}) { n++; PAWL_AWAIT(pawl_sleep(pawl_ms(5))); } PAWL_END
        int main(void)
        {
            arm(0, low, 1, 1);
            arm(1, high, 2, 1);
            pawl_irq_attach(2, spare, 1);
            pawl_spawn(chore, 1);
            pawl_run();
            pawl_test_event(device, 1);
            n++;
        }"""
    firmware = program(pawl, source)
    seen = {it["name"]: set(it["preempted"]) for it in exhausts(pawl, firmware)["handlers"]}
    assert seen.keys() == {"low", "high", "spare", "device"}
    assert seen["low"] >= {"main", "chore", "(sleep)"}
    assert "high" not in seen["low"]
    assert "low" in seen["high"]
    assert "main" in seen["device"]
    text = pawl("explore", firmware).stdout
    assert "`spare` never ran" in text
    assert "`low` preempted `chore`, `main`" in text
    assert finds(pawl, program(pawl, LOST_UPDATE))
    assert explore(pawl, "firmware.c")["handlers"] == [
        {"name": "tick", "ran": True, "preempted": ["main"]}
    ]


def test_a_search_that_stops_gives_the_line_that_accepts_its_bound(pawl):
    main = "for (n = 0; n < 40; n++) {}"
    firmware = duel(pawl, "static volatile unsigned n, trail;", "trail = trail * 41 + n;", main, 12)
    limit = ["--schedules=20000", "--jobs=1", "--as-shipped"]
    report = explore(pawl, firmware, *limit)
    assert report["result"] == "stopped"
    (option,) = re.findall(r"To accept that bound, add `(.*)`", report["bounds"][1])
    assert option != "--interruptions 0"
    exhausts(pawl, firmware, *limit, *option.split())

    test = pawl.write("t.yaml", f"firmware: {firmware}\nexplore: {{schedules: 20000}}")
    assert "`explore: {interruptions: " in pawl("run", test).stdout

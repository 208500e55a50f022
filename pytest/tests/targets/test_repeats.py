"""The same command gives the same bytes, each time. PAWL_TEST_REPEATS says how many times."""

import os
import re

import pytest

from exploring import duel, explore
from support import ROOT

REPEATS = int(os.environ.get("PAWL_TEST_REPEATS", "3"))

RACES = ROOT / "scenarios/races"

# Pins and preemption, the UART, seeded firings, and a failure with its post-mortem.
RUNS = [
    ROOT / "scenarios/urgent_button.yaml",
    ROOT / "scenarios/framed_uart.yaml",
    ROOT / "core/tests/firmware/chance.c",
    ROOT / "pytest/tests/firmware/starved.yaml",
]

SEARCHES = {
    "exhausted": [RACES / "ack-after-drain.c"],
    "found": [RACES / "woken-slot-stolen.c", "-DBROKEN"],
    "atomicity": [RACES / "enable-register-rmw.c", "-DBROKEN", "--atomicity"],
    "random": [RACES / "double-enqueue.c", "-DBROKEN", "--random"],
}


def assert_repeats(observe):
    first = observe()
    for repeat in range(1, REPEATS):
        assert observe() == first, f"repeat {repeat} differs"
    return first


@pytest.mark.parametrize("test", RUNS, ids=lambda path: path.stem)
def test_a_run_repeats(pawl, target, test):
    def observe():
        run = pawl("run", "--target", target, "--json", "--trace=t.json", "--junit=j.xml", test)
        written = [(pawl.folder / name).read_text() for name in ["t.json", "j.xml"]]
        return run.returncode, run.stdout, run.stderr, *written

    status, *_ = assert_repeats(observe)
    assert status == (test.stem == "starved")


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_repeats(pawl, search, jobs):
    def observe():
        run = pawl("explore", "--json", "--jobs", jobs, *SEARCHES[search])
        return run.returncode, re.sub(r'"seconds": [^,\n]+', "", run.stdout), run.stderr

    status, *_ = assert_repeats(observe)
    assert status == (search != "exhausted")


@pytest.mark.parametrize("how", [[], ["--random"]], ids=["exhaustive", "random"])
def test_workers_that_share_a_long_search_report_what_one_does(pawl, how):
    main = "for (n = 0; n < 100; n++) {} PAWL_ASSERT(sum != 500);"
    firmware = duel(pawl, "static volatile int sum, n;", "sum = sum * 3 + n;", main, times=8)

    def observe(jobs=2):
        report = explore(pawl, firmware, "--jobs", jobs, *how)
        return report["result"], report["findings"], report["schedules"]

    alone = observe(jobs=1)
    assert alone[0] == "found"
    assert assert_repeats(observe) == alone

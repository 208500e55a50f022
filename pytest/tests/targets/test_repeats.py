"""The same command gives the same bytes each time, and a search finds the same whatever its jobs.

PAWL_TEST_REPEATS says how many times.
"""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import imaging
from exploring import duel
from support import ROOT

REPEATS = int(os.environ.get("PAWL_TEST_REPEATS", "2"))

RACES = ROOT / "scenarios/races"

# Pins and preemption, the UART, seeded firings, and a failure with its post-mortem.
RUNS = [
    ROOT / "scenarios/urgent_button.yaml",
    ROOT / "scenarios/framed_uart.yaml",
    ROOT / "core/tests/firmware/chance.c",
    ROOT / "pytest/tests/firmware/starved.yaml",
]


def long_duel(pawl):
    main = "for (n = 0; n < 100; n++) {} PAWL_ASSERT(sum != 500);"
    return duel(pawl, "static volatile int sum, n;", "sum = sum * 3 + n;", main, times=8)


def thermostat(pawl, scenario, source, old, new):
    """With a fault planted in that source."""
    shutil.copytree(ROOT / "scenarios/thermostat", pawl.folder, dirs_exist_ok=True)
    pawl.write(source, (pawl.folder / source).read_text().replace(old, new))
    return [scenario]


# Each gives the arguments. All but the first find something.
SEARCHES = {
    "exhausted": lambda _: [RACES / "ack-after-drain.c"],
    "found": lambda _: [RACES / "woken-slot-stolen.c", "-DBROKEN"],
    "atomicity": lambda _: [RACES / "enable-register-rmw.c", "-DBROKEN", "--atomicity"],
    "long": lambda pawl: [long_duel(pawl)],
    "long-random": lambda pawl: [long_duel(pawl), "--random"],
    "bus-faults": lambda pawl: thermostat(
        pawl, "flaky_bus.yaml", "src/main.c", "FOR_ALARM = 3", "FOR_ALARM = 2"
    ),
    "power-cut": lambda pawl: thermostat(
        pawl, "power_cut.yaml", "src/settings.c", "== ~found.complement", "!= UINT32_MAX"
    ),
    "image": lambda pawl: [imaging.image(pawl, imaging.LOST_UPDATE), "--irq=37:2"],
}


@pytest.mark.parametrize("test", RUNS, ids=lambda path: path.stem)
def test_a_run_repeats(pawl, target, test):
    def observe():
        run = pawl("run", "--target", target, "--json", "--trace=t.json", "--junit=j.xml", test)
        written = [(pawl.folder / name).read_text() for name in ["t.json", "j.xml"]]
        return run.returncode, run.stdout, run.stderr, *written

    first, *others = (observe() for _ in range(REPEATS))
    assert others == [first] * len(others)
    assert first[0] == (test.stem == "starved")


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_repeats_under_load_and_with_any_jobs(pawl, search):
    arguments = SEARCHES[search](pawl)

    def observe(jobs):
        run = pawl("explore", "--json", "--jobs", jobs, "--time=10min", *arguments)
        assert run.returncode == (search != "exhausted"), run.stdout + run.stderr
        return json.loads(re.sub(r'"seconds": [^,\n]+', '"seconds": 0', run.stdout)), run.stderr

    # All at once, so that each is the others' load.
    with ThreadPoolExecutor(REPEATS + 1) as pool:
        alone, *shared = pool.map(observe, [1, *range(2, 2 + REPEATS)])
    assert shared == [alone] * REPEATS

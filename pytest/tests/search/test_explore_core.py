"""The core's own races: each case of core/tests/explore is searched, as a checked and as a release
build: in full, or with threads up to a bound on preemptions."""

import re

import pytest

from exploring import ENDS_OF_A_SLEEP, exhausts, preemption_bound
from support import ROOT, files


def case_count(name):
    stated = re.search(r"CASES = (\d+)", (ROOT / name).read_text())
    return int(stated[1]) if stated else 1


def builds(name):
    """A release build has no insight."""
    return [[]] if "pawl_insight_" in (ROOT / name).read_text() else [[], ["--release"]]


CASES = [
    pytest.param(name, case, flags, id=f"{name}-{case}{''.join(flags)}")
    for name in files("core/tests/explore/*.c")
    for case in range(case_count(name))
    for flags in builds(name)
]


@pytest.mark.parametrize(("name", "case", "flags"), CASES)
def test_the_core_has_no_race(pawl, name, case, flags):
    arguments = [f"-DCASE={case}", "--preemptions=2", "--as-shipped", *flags]
    report = exhausts(pawl, ROOT / name, *arguments)
    bounds = {bound for bound in report["bounds"] if not bound.endswith("moments between.")}
    assert bounds <= {ENDS_OF_A_SLEEP, preemption_bound(2)}

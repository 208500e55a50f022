"""The core's own races: each case of core/tests/explore is searched, as a checked and as a release
build: in full, or with threads up to a bound on preemptions.

A release build is slow to link, so only a file's first case has one, unless PAWL_TEST_RELEASES=1.
"""

import os
import re

import pytest

from exploring import ENDS_OF_A_SLEEP, exhausts, preemption_bound
from support import ROOT, files


def case_count(name):
    stated = re.search(r"CASES = (\d+)", (ROOT / name).read_text())
    return int(stated[1]) if stated else 1


def builds(name, case):
    """A release build has no insight."""
    is_wanted = case == 0 or os.environ.get("PAWL_TEST_RELEASES")
    can_release = "pawl_insight_" not in (ROOT / name).read_text()
    return [[], ["--release"]] if is_wanted and can_release else [[]]


CASES = [
    pytest.param(name, case, flags, id=f"{name}-{case}{''.join(flags)}")
    for name in files("core/tests/explore/*.c")
    for case in range(case_count(name))
    for flags in builds(name, case)
]


@pytest.mark.parametrize(("name", "case", "flags"), CASES)
def test_the_core_has_no_race(pawl, name, case, flags):
    arguments = [
        f"-DCASE={case}",
        "--preemptions=2",
        "--stall=any",
        "--as-shipped",
        "--jobs=1",
        *flags,
    ]
    report = exhausts(pawl, ROOT / name, *arguments)
    bounds = {bound for bound in report["bounds"] if not bound.endswith("moments between.")}
    assert bounds <= {ENDS_OF_A_SLEEP, preemption_bound(2)}

"""The core's own races: each case of core/tests/explore is searched in full, or with
threads up to a bound on preemptions."""

import re

import pytest

from exploring import ENDS_OF_A_SLEEP, exhausts, preemption_bound
from support import ROOT, files


def case_count(name):
    stated = re.search(r"CASES = (\d+)", (ROOT / name).read_text())
    return int(stated[1]) if stated else 1


CASES = [(it, case) for it in files("core/tests/explore/*.c") for case in range(case_count(it))]


@pytest.mark.parametrize(("name", "case"), CASES)
def test_the_core_has_no_race(pawl, name, case):
    report = exhausts(pawl, ROOT / name, f"-DCASE={case}", "--preemptions=2", "--as-shipped")
    bounds = {bound for bound in report["bounds"] if not bound.endswith("moments between.")}
    assert bounds <= {ENDS_OF_A_SLEEP, preemption_bound(2)}

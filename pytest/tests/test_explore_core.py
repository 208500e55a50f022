"""The core's own races: each case of core/tests/explore is searched in full."""

import re

import pytest

from exploring import exhausts
from support import ROOT, files


def case_count(name):
    stated = re.search(r"CASES = (\d+)", (ROOT / name).read_text())
    return int(stated[1]) if stated else 1


CASES = [(name, n) for name in files("core/tests/explore/*.c") for n in range(case_count(name))]


@pytest.mark.parametrize(("name", "case"), CASES)
def test_the_core_has_no_race(pawl, name, case):
    assert exhausts(pawl, ROOT / name, f"-DCASE={case}")["bounds"] == []

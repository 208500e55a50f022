"""The core's own races: each case of core/tests/explore is searched in full."""

import re

import pytest

from exploring import exhausts
from support import ROOT, files

CASES = [
    (name, case)
    for name in files("core/tests/explore/*.c")
    for case in range(int(re.search(r"CASES = (\d+)", (ROOT / name).read_text())[1]))
]


@pytest.mark.parametrize(("name", "case"), CASES)
def test_the_core_has_no_race(pawl, name, case):
    assert exhausts(pawl, ROOT / name, f"-DCASE={case}")["bounds"] == []

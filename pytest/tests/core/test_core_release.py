"""Firmware tests that need a true clock, as release builds. The port of core/tests/release has
none: its clock jumps at a sleep, even if an interrupt is pending."""

import pytest

from devices import released
from support import ROOT


@pytest.mark.parametrize("name", ["due_waits.c", "inheritance_until_release.c"])
def test_it_passes_as_a_release_build(pawl, name):
    firmware = pawl.source(f"""
        #define main run_test
        #include "{ROOT / "core/tests/firmware" / name}"
        #undef main
        int main(void) {{ run_test(); puts("done"); PAWL_BLOCK(pawl_sleep(pawl_ms(100))); }}
    """)
    assert "done" in released(pawl, firmware, ms=1000)

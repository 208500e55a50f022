"""Files as people type and save them mean what they seem to mean."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import PUPPET

pytestmark = pytest.mark.sanitized

SCENARIO = f"""\
version: 1
author: Zoë
firmware: {PUPPET}
steps:
  - delay: 30ms
  - write-serial: |
      é
  - wait-serial: "echo é\\n"
  - expect-pin: {{pin: 3, value: 0}}
"""

SPELLINGS = {
    "plain": SCENARIO.encode(),
    "CRLF": SCENARIO.replace("\n", "\r\n").encode(),
    "BOM": SCENARIO.encode("utf-8-sig"),
    "BOM and CRLF": SCENARIO.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": SCENARIO.encode("utf-16"),
    "no last newline": SCENARIO.rstrip().encode(),
    "trailing spaces": SCENARIO.replace("ms\n", "ms  \t\n").encode(),
    "letter case": SCENARIO.replace("steps", "Steps").replace("delay", "DELAY").encode(),
    "underscores": SCENARIO.replace("wait-serial", "wait_serial").encode(),
}

DURATIONS = {
    "20 ms": 20_000,
    "20\N{NO-BREAK SPACE}ms": 20_000,
    "20MS": 20_000,
    "' 20ms '": 20_000,
    "020ms": 20_000,
    "0.5s": 500_000,
    ".5s": 500_000,
    "7\N{MICRO SIGN}s": 7,
    "7 \N{GREEK SMALL LETTER MU}s": 7,
    "1.5min": 90_000_000,
    "0s": 0,
}

NAMES = [
    "two words",
    "$HOME ${x} $",
    "it's",
    'say "hi"',
    "a:b#c",
    "é*?[",
    "`id`;&(x)",
    "50%s",
    "a\\b",
]


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_of_a_file(pawl, content):
    failure = pawl.fails(pawl.write("test.yaml", content))
    assert (failure["line"], failure["time_us"]) == (9, 30_000)


@pytest.mark.parametrize(("text", "time_us"), DURATIONS.items())
def test_spellings_of_a_duration(pawl, text, time_us):
    assert pawl.passes(pawl.scenario(PUPPET, [f"delay: {text}"]))["time_us"] == time_us


@given(st.lists(st.integers(0, 10**13), min_size=1, max_size=5))
def test_delays_add_up_exactly(pawl, delays_us):
    steps = [f"delay: {us // 10**6}.{us % 10**6:06} s" for us in delays_us]
    firmware = PUPPET.with_name("chatter.c")
    assert pawl.passes(pawl.scenario(firmware, steps))["time_us"] == sum(delays_us)


@given(st.integers(0, len(SCENARIO)), st.integers(0, 8), st.binary(max_size=4))
def test_a_damaged_file_gets_a_verdict_or_a_line(pawl, start, cut, junk):
    content = SCENARIO.encode()
    name = pawl.write("test.yaml", content[:start] + junk + content[start + cut :])
    (test,) = pawl.report(name)["tests"]
    assert test["result"] == "passed" or test["failure"]["report"].startswith("test.yaml:")


@pytest.mark.parametrize("name", NAMES)
def test_awkward_paths(pawl, name):
    firmware = pawl.source('#include "word.h"\nint main(void) { puts(WORD); }', f"{name}/{name}.c")
    scenario = pawl.scenario(f"{name}.c", ["delay: 1ms"], f"{name}/{name}.yaml")
    cache = str(pawl.folder / name / ".cache")
    for word in ["before", "after"]:
        pawl.write(f"{name}/word.h", f'#define WORD "{word}"\n')
        for test in [firmware, scenario, name]:
            assert pawl.passes(test, XDG_CACHE_HOME=cache)["serial"] == f"{word}\n"


def test_firmware_is_found_from_the_scenario_through_links(pawl):
    pawl.scenario("../main.c", ["delay: 1ms"], "project/tests/test.yaml")
    shutil.copy(PUPPET, pawl.folder / "project/main.c")
    (pawl.folder / "link").symlink_to("project/tests")
    assert pawl.passes("link/test.yaml")["time_us"] == 1000


def test_a_folder_is_searched_in_order_and_in_depth(pawl):
    for name in ["b.yml", "a/z.YAML", "c.yaml", ".hidden/d.yaml", "notes.txt"]:
        pawl.scenario(PUPPET, ["delay: 1ms"], f"tests/{name}")
    found = [test["file"] for test in pawl.report("tests")["tests"]]
    assert found == ["tests/a/z.YAML", "tests/b.yml", "tests/c.yaml"]

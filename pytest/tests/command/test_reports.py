"""What `pawl run` prints and writes."""

import json
import os
import pty
import select
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import BUTTON_LED, PUPPET, ROOT, TIMEOUT_SECONDS

pytestmark = pytest.mark.sanitized

AWKWARD = "<a b=\"c\">&amp; ]]> 'é' 100%s \U0001f469\u200d\U0001f527"
FAILING_STEP = "expect-pin: {pin: 3, value: 1}"


def named(name):
    """The YAML for a name, with every character escaped."""
    return 'name: "' + "".join(f"\\U{ord(character):08x}" for character in name) + '"'


def junit(pawl):
    return ElementTree.parse(pawl.folder / "report.xml").find("testsuite")


@pytest.fixture
def one_of_each(pawl):
    return [
        pawl.scenario(PUPPET, ["delay: 1.5ms"], "a.yaml", named(AWKWARD)),
        pawl.scenario(
            PUPPET, [f"wait-serial: {json.dumps(AWKWARD, ensure_ascii=False)}"], "b.yaml"
        ),
        pawl.scenario(PUPPET, ["<&>: 1"], "c.yaml"),
    ]


def test_a_failure_tells_the_whole_story(pawl):
    firmware = pawl.write("button_led.c", BUTTON_LED.read_bytes())
    steps = ["set-pin: {pin: 16, value: 0}", "delay: 150ms", "expect-pin: {pin: 25, value: 1}"]
    run = pawl("run", pawl.scenario(firmware, steps, head="name: Still lit"))
    edge_line = pawl.line_of(firmware, "pawl_gpio_wait_edge")
    assert (run.returncode, run.stderr) == (1, "")
    assert run.stdout.startswith(
        "FAIL  Still lit\n\n"
        "test.yaml:5: expect-pin failed at 150 ms\n"
        "  5 | - expect-pin: {pin: 25, value: 1}\n"
        "  expected: pin 25 is high\n"
        "  seen:     it has been low since 100 ms\n"
    )
    for part in [
        '0.000 ms  serial  "count 1\\n"\n',
        "100.000 ms  gpio    pin 25 goes low\n",
        "counter (priority 1) waits on pawl_gpio_wait_edge(self->button, PAWL_FALLING)"
        f" at button_led.c:{edge_line}\n",
        "blinker (priority 1) sleeps until 200 ms in pawl_sleep(pawl_ms(100)) at button_led.c:",
    ]:
        assert part in run.stdout


def test_the_timeline_shows_steps_and_events_in_order(pawl):
    run = pawl("run", "--timeline", ROOT / "scenarios/button_led.yaml")
    rows = [line.split(None, 3) for line in run.stdout.splitlines()[:-2]]
    times = [float(row[0]) for row in rows]
    assert times == sorted(times)
    assert {"step", "task", "gpio", "serial"} <= {row[2] for row in rows}
    assert [row[0] for row in rows if row[3] == "pin 25 (led) goes high"] == [
        "10.000",
        "210.000",
        "410.000",
    ]


def test_json(pawl, one_of_each):
    report = pawl.report(*one_of_each, "--timeline")
    passed, failed, refused = report.pop("tests")
    assert report == {"result": "error", "target": "sim", "passed": 1, "failed": 1, "errors": 1}
    assert passed == {
        "name": AWKWARD,
        "file": "a.yaml",
        "result": "passed",
        "time_us": 1500,
        "serial": "",
        "serial_bytes": 0,
    }
    assert (failed["name"], failed["result"]) == ("b.yaml", "failed")
    assert AWKWARD in failed["failure"]["expected"]
    assert (refused["result"], refused["failure"]["kind"]) == ("error", "input")


def test_junit(pawl, one_of_each):
    pawl("run", "--junit", "report.xml", *one_of_each)
    suite = junit(pawl)
    passed, failed, refused = suite
    assert [suite.get(count) for count in ["tests", "failures", "errors"]] == ["3", "1", "1"]
    assert (passed.get("name"), passed.get("classname"), list(passed)) == (AWKWARD, "sim", [])
    assert AWKWARD in failed.find("failure").text
    assert "unknown step `<&>`" in refused.find("error").get("message")


@given(st.text(st.characters(min_codepoint=1, blacklist_categories=["Cs"]), min_size=1))
def test_any_name_survives_both_reports(pawl, name):
    scenario = pawl.scenario(PUPPET, [FAILING_STEP], head=named(name))
    assert pawl.report(scenario, "--junit", "report.xml")["tests"][0]["name"] == name
    (case,) = junit(pawl)
    assert case.get("name") == name or not name.isprintable()


def test_any_output_survives_both_reports(pawl):
    firmware = pawl.source("""
        #include <unistd.h>
        int main(void)
        {
            for (int byte = 0; byte < 256; byte++) {
                putchar(byte);
            }
            printf("\\xef\\xbf\\xbf \\xed\\xa0\\x80 end");
            return write(STDOUT_FILENO, "past the console", 16);
        }
    """)
    (test,) = pawl.report(firmware, "--junit", "report.xml")["tests"]
    assert test["serial"].endswith(" end")
    assert "ABC" in test["serial"]
    assert junit(pawl).findtext("testcase/system-out").startswith("\\x00\\x01")


def test_a_report_that_cannot_be_written_is_an_error(pawl):
    scenario = pawl.scenario(PUPPET, ["delay: 1ms"])
    assert "cannot write /dev/full" in pawl.refuses(scenario, "--junit", "/dev/full")


@pytest.mark.parametrize("options", [["--timeline"], ["--json"]], ids=["text", "json"])
def test_the_same_inputs_give_the_same_bytes(pawl, one_of_each, options):
    tests = [*one_of_each, ROOT / "core/tests/firmware/channel_handlers.c"]

    def output(**variables):
        run = pawl("run", *tests, *options, "--junit", "report.xml", **variables)
        return run.stdout, (pawl.folder / "report.xml").read_bytes()

    elsewhere = {"XDG_CACHE_HOME": str(pawl.folder / "cache"), "LC_ALL": "C", "PADDING": "x" * 999}
    assert output() == output() == output(**elsewhere)


def test_the_seed_picks_the_choices(pawl):
    firmware = pawl.source('int main(void) { printf("%u", pawl_test_choose(1000000)); }')
    default, one, two = (
        pawl.passes(firmware, *seed)["serial"] for seed in [[], ["--seed", 1], ["--seed", 2]]
    )
    assert default == one != two


def test_a_long_run_shows_its_progress(pawl):
    scenario = pawl.scenario(PUPPET, ["delay: 876000h"], head="name: A century")
    screen, terminal = pty.openpty()
    command = [pawl.program, "run", scenario]
    with subprocess.Popen(command, cwd=pawl.folder, env=pawl.environment, stderr=terminal) as run:
        os.close(terminal)
        try:
            assert select.select([screen], [], [], TIMEOUT_SECONDS)[0]
            assert os.read(screen, 100).startswith(b"[1/1] A century: at ")
        finally:
            run.kill()
            os.close(screen)


def test_a_callback_timer_is_reported_without_a_line_of_pawls_own(pawl):
    firmware = pawl.source("""
        static void ring(pawl_callback *unused) {}
        static pawl_callback timer = {.function = ring};
        int main(void) { pawl_callback_after(&timer, pawl_ms(5)); pawl_run(); }""")
    report = pawl.fails(pawl.scenario(firmware, ["expect-pin: {pin: 1, value: 1}"]))["report"]
    assert "  callback (priority 0) sleeps until 5 ms in its timer\n" in report

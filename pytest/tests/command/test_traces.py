"""--trace, read back by sigrok and by a JSON parser."""

import json
import re
import subprocess
from collections import defaultdict

import pytest

from support import FIRMWARE, ROOT

pytestmark = pytest.mark.sanitized

BUTTON_LED = ROOT / "scenarios/button_led.yaml"
BLINK_EDGES_US = [10_000 + 100_000 * edge for edge in range(6)]


def traced(pawl, name, *arguments):
    run = pawl("run", "--trace", name, *arguments)
    assert run.returncode == 0, run.stdout + run.stderr
    return pawl.folder / name


def edges(path):
    """The times at which each wire changes, as sigrok samples them. Every wire starts low."""
    command = ["sigrok-cli", "--input-format=vcd", "--input-file", path, "--output-format=vcd"]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "$timescale 1 us $end" in dump
    names = dict(re.findall(r"\$var wire 1 (\S+) (\S+) \$end", dump))
    times = {name: [] for name in names.values()}
    for time, changes in re.findall(r"^#(\d+)(.*)", dump, re.M):
        for change in changes.split():
            wire = times[names[change[1:]]]
            if int(change[0]) != len(wire) % 2:
                wire.append(int(time))
    return times


def entries(path):
    """By phase and name."""
    found = defaultdict(list)
    for entry in json.loads(path.read_text())["traceEvents"]:
        found[entry["ph"], entry["name"]].append(entry)
    return found


def test_sigrok_reads_pins_and_polls(pawl, target):
    wires = edges(traced(pawl, "run.vcd", BUTTON_LED, "--target", target))
    slack_us = 0 if target == "sim" else 1000
    assert wires["led"] == pytest.approx(BLINK_EDGES_US, abs=slack_us)
    assert wires["button"] == pytest.approx([0, 10_000, 30_000], abs=slack_us)
    assert wires["counter"][::2] == pytest.approx([0, 10_000, 60_000], abs=slack_us)


def test_json_has_pins_polls_output_and_steps(pawl):
    found = entries(traced(pawl, "run.json", BUTTON_LED))
    assert [it["ts"] for it in found["C", "led"]] == BLINK_EDGES_US
    assert [it["args"]["level"] for it in found["C", "led"]] == [1, 0] * 3
    assert [it["ts"] for it in found["i", "counter"]] == [0, 10_000, 60_000]
    assert "".join(it["args"]["text"] for it in found["i", "serial out"]) == "count 1\n"
    assert found["i", "wait-serial"][0]["args"] == {"line": 9}
    threads = {it["args"]["name"]: it["tid"] for it in found["M", "thread_name"]}
    assert threads["counter"] == found["i", "counter"][0]["tid"] != threads["blinker"]


def test_work_shows_as_spans(pawl):
    scenario = ROOT / "scenarios/inversion.yaml"
    slices = entries(traced(pawl, "run.json", scenario))
    assert [(it["ts"], it["dur"]) for it in slices["X", "logger"]] == [(0, 4000), (54_000, 4000)]
    assert edges(traced(pawl, "run.vcd", scenario))["job"][-2:] == [4000, 54_001]


@pytest.mark.parametrize("name", ["run.vcd", "run.json"])
def test_a_trace_is_the_same_every_time(pawl, target, name):
    first, second = (traced(pawl, name, BUTTON_LED, "--target", target).read_bytes() for _ in "12")
    assert first == second


def test_tracing_does_not_change_how_a_busy_wait_goes(pawl):
    firmware = pawl.source("""
        PAWL_TASK(poller, { pawl_input button; })
        {
            while (!pawl_gpio_read(self->button)) {
                PAWL_AWAIT(pawl_yield());
            }
            printf("seen at %d.", (int)pawl_now().us);
        }
        PAWL_END

        int main(void)
        {
            pawl_spawn(poller, 1, .button = pawl_gpio_input(3, PAWL_PULL_DOWN));
            pawl_run();
        }
    """)
    steps = ["delay: 1h", "set-pin: {pin: 3, value: 1}", "wait-serial: ."]
    scenario = pawl.scenario(firmware, steps)
    assert pawl.passes(scenario, "--trace", "run.vcd") == pawl.passes(scenario)


def test_names_and_output_stay_text(pawl):
    firmware = pawl.source(r"""
        int main(void)
        {
            pawl_gpio_output(1, true);
            printf("\"],\\ \xff");
        }
    """)
    parts = r'parts: {"a $end\n\"b": {type: led, pin: 1}, steps: {type: led, pin: 2}}'
    scenario = pawl.scenario(firmware, ["delay: 1ms"], head=parts)
    wires = edges(traced(pawl, "run.vcd", scenario))
    assert (wires['a__end_n"b'], wires["steps_"]) == ([0], [])
    (output,) = entries(traced(pawl, "run.json", scenario))["i", "serial out"]
    assert output["args"]["text"].lower() == r'"],\ \xff'


def test_a_crash_leaves_a_whole_trace(pawl):
    firmware = pawl.source("int main(void) { pawl_gpio_output(4, true); abort(); }")
    assert pawl.fails(firmware, "--trace", "run.vcd")["kind"] == "crash"
    assert edges(pawl.folder / "run.vcd") == {"gpio4": [0]}


def test_a_replay_is_traced(pawl):
    race = ROOT / "scenarios/races/check-then-sleep.c"
    token = json.loads(pawl("explore", "--json", race, "-DBROKEN").stdout)["findings"][0]["token"]
    assert pawl("replay", race, "-DBROKEN", "--token", token, "--trace", "a.json").returncode == 1
    assert entries(pawl.folder / "a.json")["i", "irq 0"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--trace", "main.c"], "ends in neither .vcd nor .json"),
        (["--trace", "missing/run.vcd"], "cannot write missing/run.vcd: No such file"),
        (["--trace", "run.vcd", BUTTON_LED], "a trace holds one test, and here are 2"),
    ],
)
def test_bad_traces_are_refused(pawl, arguments, cause):
    firmware = pawl.source("int main(void) {}")
    assert cause in pawl.refuses(firmware, *arguments)
    assert "int main" in (pawl.folder / firmware).read_text()


def test_a_thread_has_a_lane_that_shows_its_preemptions(pawl):
    firmware = FIRMWARE / "contention.c"
    found = entries(traced(pawl, "run.json", firmware))
    spans = [(it["ts"], it["dur"]) for it in found["X", "thread logger"]]
    assert spans == [(0, 6000), (10_000, 4000)]
    assert [it["ts"] for it in found["i", "thread logger"]] == [0, 2000, 10_000, 15_000, 50_000]
    wires = edges(traced(pawl, "run.vcd", firmware))
    assert wires["thread_control"][-2:] == [14_000, 15_000]
    assert wires["urgent"][-2:] == [6000, 10_000]


def test_json_joins_the_bytes_of_a_line_but_not_across_a_pause(pawl):
    firmware = pawl.source(r"""
        int main(void)
        {
            printf("%60s 21 °C\n%s", "", "next");
            pawl_work(pawl_ms(50));
            printf("late");
        }
    """)
    output = entries(traced(pawl, "run.json", firmware))["i", "serial out"]
    assert [it["args"]["text"].lstrip() for it in output] == ["21 °C\n", "next", "late"]
    assert output[0]["ts"] == 0 < output[1]["ts"] < 50_000 < output[2]["ts"]

"""Each step passes and fails at the exact microsecond, against firmware/puppet.c."""

import pytest

from support import PUPPET

PARTS = """parts:
  key: {type: button, pin: 2}
  lamp: {type: led, pin: 3}
  mirror: {type: led, pin: 4, active: low}
"""
LAMP = "pin 3 (lamp)"


def edges(*items, tolerance="0us"):
    listed = ", ".join(f"{{value: {level}, after: {after}}}" for level, after in items)
    return f"expect-edges: {{pin: 3, tolerance: {tolerance}, edges: [{listed}]}}"


def blink(on, off, more="times: 3"):
    return f"expect-blink: {{pin: lamp, on: {on}, off: {off}, {more}}}"


# The steps, and the microsecond at which the last one ends.
PASSING = {
    "delay": (["delay: 1h", "delay: 1us"], 3_600_000_001),
    "expect-pin before an edge": (["delay: 29999us", "expect-pin: {pin: 3, value: 0}"], 29_999),
    "expect-pin at an edge": (["delay: 30ms", "expect-pin: {pin: GPIO3, value: high}"], 30_000),
    "expect-pin after start-up": (["expect-pin: {pin: GP4, value: true}"], 0),
    "expect-pin of a part": (["expect-pin: {part-id: mirror, value: off}"], 0),
    "expect-pin of Wokwi's board": (["expect-pin: {part-id: pico, pin: 4, value: 1}"], 0),
    "set-pin": (["set-pin: {pin: 2, value: 0}", "expect-pin: {pin: 4, value: 0}"], 0),
    "set-pin lets go": (
        ["set-pin: {pin: 2, value: 0}", "set-pin: {pin: 2, value: z}", "wait-serial: 0@0 1@0"],
        0,
    ),
    "set-pin bounces": (
        [
            "set-pin: {pin: 2, value: 0, bounce: {for: 1ms, times: 2}}",
            "wait-serial: 0@0 1@250 0@500 1@750 0@1000",
        ],
        1000,
    ),
    "set-control": (
        [
            "set-control: {part-id: key, control: pressed, value: 1}",
            "expect-pin: {pin: mirror, value: on}",
            "set-control: {part-id: key, control: pressed, value: 0}",
            "expect-pin: {pin: mirror, value: off}",
        ],
        0,
    ),
    "press": (["press: key", "wait-serial: 0@0 1@20000"], 20_000),
    "press bounces both ways": (
        [
            "press: {part-id: key, for: 5ms, bounce: {for: 2ms, times: 1}}",
            "wait-serial: 0@0 1@1000 0@2000 1@7000 0@8000 1@9000",
        ],
        9000,
    ),
    "wait-pin at once": (["wait-pin: {pin: 4, value: 1, timeout: 0s}"], 0),
    "wait-pin at its timeout": (["wait-pin: {pin: 3, value: 1, timeout: 30ms}"], 30_000),
    "expect-hold up to an edge": (["expect-hold: {pin: 3, value: 0, for: 30ms}"], 30_000),
    "expect-hold of a level on its way": (
        ["set-pin: {pin: 2, value: 0}", "expect-hold: {pin: 4, value: 0, for: 1ms}"],
        1000,
    ),
    "expect-edges": ([edges((1, "30ms"), (0, "10ms"), (1, "30ms"))], 70_000),
    "expect-edges at both bounds": ([edges((1, "31ms"), (0, "9ms"), tolerance="1ms")], 40_000),
    "expect-edges by share": ([edges((1, "25ms"), tolerance="20%")], 30_000),
    "expect-blink": ([blink("10ms", "30ms")], 150_000),
    "expect-blink once lit": (["delay: 35ms", blink("10ms", "30ms", "times: 1")], 70_000),
    "expect-duty": (["expect-duty: {pin: 3, duty: 25%, for: 4s, tolerance: 0%}"], 4_000_000),
    "expect-duty within a pulse": (
        ["delay: 35ms", "expect-duty: {pin: 3, duty: 50%, for: 10ms, tolerance: 0%}"],
        45_000,
    ),
    "expect-duty when active low": (["expect-duty: {pin: mirror, duty: 0%, for: 1s}"], 1_000_000),
    "expect-order from the start": (["expect-order: [first, worker, worker, wave]"], 0),
    "expect-order of an only slot": (["expect-order: [first#1, worker#1]"], 0),
    "expect-order skips others": (
        ["delay: 1ms", "expect-order: [first, worker#1, worker#2, first]"],
        200_000,
    ),
    "serial": (['write-serial: "hi\\n"', "wait-serial: echo hi"], 0),
    "serial as bytes": (["write-serial: [0x41, 200, 10]", "wait-serial: [65, 200]"], 0),
    "serial from before the step": (
        ['write-serial: "a\\nb\\n"', "delay: 1s", "wait-serial: echo a", "wait-serial: echo b"],
        1_000_000,
    ),
    "repeat": (
        ["repeat: {times: 3, steps: [delay: 1s, repeat: {times: 5, steps: [delay: 1ms]}]}"],
        3_015_000,
    ),
    "a step with a label": (["{name: Settle, delay: 1ms}"], 1000),
}

# The steps, of which the last fails; the microsecond; what was expected; what was seen.
FAILING = {
    "expect-pin": (
        ["delay: 40ms", "expect-pin: {pin: 3, value: 1}"],
        40_000,
        f"{LAMP} is high",
        "it has been low since 40 ms",
    ),
    "expect-pin that nothing drives": (
        ["expect-pin: {pin: 9, value: 1}"],
        0,
        "pin 9 is high",
        "it has been low from the start",
    ),
    "wait-pin": (
        ["wait-pin: {pin: 3, value: 1, timeout: 29999us}"],
        29_999,
        f"{LAMP} is high within 29.999 ms",
        "it has been low from the start",
    ),
    "wait-pin by default": (
        ["wait-pin: {pin: 9, value: 1}"],
        10_000_000,
        "pin 9 is high within 10 s",
        "it has been low from the start",
    ),
    "expect-hold at once": (
        ["expect-hold: {pin: 3, value: 1, for: 1ms}"],
        0,
        f"{LAMP} stays high for 1 ms",
        "it has been low from the start",
    ),
    "expect-hold at the last moment": (
        ["expect-hold: {pin: 3, value: 0, for: 30001us}"],
        30_000,
        f"{LAMP} stays low for 30.001 ms",
        "it went high at 30 ms",
    ),
    "expect-edges early": (
        [edges((1, "31001us"), tolerance="1ms")],
        30_000,
        f"{LAMP} goes high 30.001 ms to 32.001 ms after the edge or step before",
        "it went high after 30 ms",
    ),
    "expect-edges late": (
        [edges((1, "30ms"), (0, "9999us"))],
        39_999,
        f"{LAMP} goes low 9.999 ms after the edge or step before",
        "it has been high since 30 ms",
    ),
    "expect-edges the other way": (
        [edges((0, "30ms"))],
        30_000,
        f"{LAMP} goes low 30 ms after the edge or step before",
        "it went high after 30 ms",
    ),
    "expect-blink on": (
        [blink("11ms", "30ms")],
        40_000,
        f"{LAMP} goes low 11 ms after it went high",
        "it went low after 10 ms",
    ),
    "expect-blink off": (
        [blink("10ms", "29ms")],
        69_000,
        f"{LAMP} goes high 29 ms after it went low",
        "it has been low since 40 ms",
    ),
    "expect-blink's last gap": (
        [blink("10ms", "31ms", "times: 1")],
        70_000,
        f"{LAMP} stays low for 31 ms",
        "it went high at 70 ms",
    ),
    "expect-duty": (
        ["expect-duty: {pin: 3, duty: 26.5%, for: 400ms}"],
        400_000,
        f"{LAMP} is high for 25.5% to 27.5% of 400 ms",
        "it was high for 25% (100 ms)",
    ),
    "expect-order": (
        ["expect-order: [first, worker#2, worker#1]"],
        0,
        "tasks run in the order first, worker#2, worker#1",
        "first, then worker#1 in place of worker#2",
    ),
    "expect-order of no task": (
        ["expect-order: {tasks: [work], timeout: 1s}"],
        1_000_000,
        "tasks run in the order work",
        "no run of work within 1 s",
    ),
    "wait-serial": (
        ['write-serial: "hi\\n"', "wait-serial: {text: Echo, timeout: 2s}"],
        2_000_000,
        'serial output "Echo" within 2 s',
        '"echo hi\\n"',
    ),
    "wait-serial for a backslash": (
        ['write-serial: "hi\\n"', "wait-serial: 'echo hi\\n'"],
        10_000_000,
        'serial output "echo hi\\\\n" within 10 s',
        '"echo hi\\n"',
    ),
    "wait-serial matches once": (
        ['write-serial: "hi\\n"', 'wait-serial: "hi\\n"', "wait-serial: hi"],
        10_000_000,
        'serial output "hi" within 10 s',
        "no output since the last match",
    ),
}


@pytest.mark.parametrize(("steps", "time_us"), PASSING.values(), ids=PASSING)
def test_passes(pawl, steps, time_us):
    assert pawl.passes(pawl.scenario(PUPPET, steps, head=PARTS))["time_us"] == time_us


@pytest.mark.parametrize("start", ["0s", "4294.96s"], ids=["from zero", "near a wrap"])
@pytest.mark.parametrize(("steps", "time_us", "expected", "seen"), FAILING.values(), ids=FAILING)
def test_fails(pawl, start, steps, time_us, expected, seen):
    failure = pawl.fails(pawl.scenario(PUPPET, steps, head=f"{PARTS}start-time: {start}"))
    assert (failure["expected"], failure["seen"], failure["time_us"]) == (expected, seen, time_us)
    assert (failure["kind"], failure["file"], failure["line"]) == (
        "step",
        "test.yaml",
        2 + len(steps),
    )


def test_a_hold_sees_a_glitch_in_answer_to_the_step_before(pawl, target):
    firmware = pawl.source("""
        int main(void)
        {
            const pawl_output strobe = pawl_gpio_output(3, false);
            getchar();
            pawl_gpio_write(strobe, true);
            pawl_gpio_write(strobe, false);
        }
    """)
    steps = ["delay: 1ms", "write-serial: x", "expect-hold: {pin: 3, value: 0, for: 5ms}"]
    failure = pawl.fails(pawl.scenario(firmware, steps), "--target", target)
    assert failure["seen"].startswith("it went high at 1")


def test_start_time_sets_the_firmwares_clock(pawl):
    steps = ["press: {part-id: key, for: 2us}"]
    test = pawl.passes(pawl.scenario(PUPPET, steps, head=f"{PARTS}start-time: {2**32 - 1}us"))
    assert (test["serial"], test["time_us"]) == (f"0@{2**32 - 1} 1@{2**32 + 1} ", 2)


def test_a_failure_in_a_long_repeat_names_its_round(pawl):
    step = "repeat: {times: 50000, steps: [delay: 1us, expect-pin: {pin: 3, value: 0}]}"
    failure = pawl.fails(pawl.scenario(PUPPET, [step]))
    assert failure["message"] == "expect-pin failed at 30 ms, round 30000 of 50000"


def test_a_failure_far_down_a_file_names_its_line(pawl):
    steps = [*["delay: 1us"] * 5000, "expect-pin: {pin: 3, value: 1}", "delay: 1us"]
    assert pawl.fails(pawl.scenario(PUPPET, steps))["line"] == 5003


def test_driving_an_output_is_a_short_circuit(pawl):
    failure = pawl.fails(pawl.scenario(PUPPET, ["set-pin: {pin: 3, value: 0}", "delay: 1s"]))
    assert (failure["kind"], failure["time_us"]) == ("misuse", 30_000)
    assert "short circuit" in failure["message"]


SQUARE_WAVE = """
    int main(void)
    {
        const pawl_output led = pawl_gpio_output(25, false);
        for (pawl_work(pawl_us(800));; pawl_work(pawl_us(100))) {
            pawl_gpio_toggle(led);
        }
    }"""


@pytest.mark.parametrize(
    "step",
    [
        "expect-hold: {pin: 25, value: 0, for: 950us}",
        "expect-blink: {pin: 25, on: 300us, off: 10us, times: 2}",
    ],
)
def test_a_target_s_slack_hides_no_short_pulse(pawl, target, step):
    failure = pawl.fails("--target", target, pawl.scenario(pawl.source(SQUARE_WAVE), [step]))
    assert (failure["file"], failure["line"]) == ("test.yaml", 3)


def test_a_first_stimulus_waits_for_a_slow_start_up(pawl, target):
    code = """
        PAWL_TASK(waiter, { pawl_input pin; })
        {
            PAWL_AWAIT(pawl_gpio_wait_edge(self->pin, PAWL_RISING));
            puts("seen");
        }
        PAWL_END
        int main(void)
        {
            for (volatile int i = 0; i < 10000; i++) {}
            pawl_spawn(waiter, 1, .pin = pawl_gpio_input(3, PAWL_PULL_DOWN));
            pawl_run();
        }"""
    steps = ["set-pin: {pin: 3, value: 1}", "wait-serial: seen"]
    pawl.passes("--target", target, pawl.scenario(pawl.source(code), steps))

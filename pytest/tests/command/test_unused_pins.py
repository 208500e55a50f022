"""A pin that nothing claims or drives reads low, so an expectation on it must not pass."""

import pytest

FIRMWARE = """
    int main(void)
    {
        pawl_gpio_output(25, true);
        pawl_work(pawl_ms(5));
        pawl_gpio_release(pawl_gpio_input(3, PAWL_PULL_DOWN));
    }"""

NEVER = "nothing claims or drives it in the whole run; in use: "


@pytest.mark.parametrize(
    "step",
    [
        "expect-pin: {pin: 24, value: low}",
        "wait-pin: {pin: 24, value: low}",
        "expect-hold: {pin: 24, value: low, for: 1ms}",
        "expect-duty: {pin: 24, duty: 0%, for: 1ms}",
        "repeat: {times: 2, steps: [expect-pin: {pin: 24, value: 0}]}",
    ],
)
def test_each_kind_of_step_fails_and_names_the_pins_in_use(pawl, step):
    steps = ["set-pin: {pin: 24, value: z}", step, "delay: 10ms"]
    head = "parts: {led: {type: led, pin: 25}}"
    failure = pawl.fails(pawl.scenario(pawl.source(FIRMWARE), steps, head=head))
    assert (failure["kind"], failure["line"]) == ("step", 4)
    assert failure["seen"] == NEVER + "pin 3, pin 25 (led)"


def test_a_later_claim_or_a_drive_counts(pawl, target):
    steps = [f"expect-pin: {{pin: {pin}, value: low}}" for pin in (3, 7)]
    steps += ["set-pin: {pin: 7, value: low}"]
    firmware = pawl.source(FIRMWARE)
    failure = pawl.fails("--target", target, pawl.scenario(firmware, steps))
    assert (failure["line"], failure["seen"]) == (3, NEVER + "pin 7, pin 25")
    pawl.passes("--target", target, pawl.scenario(firmware, [*steps, "delay: 10ms"]))


def test_a_step_that_fails_by_itself_names_them_too(pawl):
    steps = ["expect-blink: {pin: 24, on: 1ms, off: 1ms, times: 2}"]
    failure = pawl.fails(pawl.scenario(pawl.source("int main(void) {}"), steps))
    assert "nothing has claimed or driven this pin; no pin is in use" in failure["report"]


@pytest.mark.parametrize("searched", ["sim", "qemu"])
def test_a_search_finds_it(pawl, searched):
    scenario = pawl.scenario(pawl.source(FIRMWARE), ["expect-pin: {pin: 24, value: low}"])
    run = pawl("explore", "--target", searched, scenario)
    assert run.returncode == 1
    assert NEVER + "pin 25" in run.stdout

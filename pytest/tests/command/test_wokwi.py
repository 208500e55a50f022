"""Steps as wokwi-cli takes them, and as Wokwi's manual spells them."""

import pytest

pytestmark = pytest.mark.sanitized

FIRMWARE = """
    int main(void)
    {
        pawl_gpio_output(25, true);
        pawl_gpio_output(4, true);
        pawl_gpio_input(16, PAWL_PULL_UP);
    }"""

HEAD = """\
version: 1
description: Ported
parts:
  led1: {type: led, pin: 25}
  led2: {type: led, pin: 4, active: low}
  btn1: {type: button, pin: 16}
"""


def scenario(pawl, *steps, head=HEAD):
    return pawl.scenario(pawl.source(FIRMWARE), steps, head=head)


@pytest.mark.parametrize(
    ("fields", "pin"),
    [
        ("part-id: pico, pin: 25, expected: {0}", 25),
        ("part-id: pico, name: GP25, value: {0}", 25),
        ("part-id: pico, name: '4', pin: 4, value: {0}, expected: {0}", 4),
        ("part-id: led1, pin: A, value: {0}", 25),
        ("part-id: led2, name: c, expected: {0}", 4),
        ("part-id: btn1, name: 2.r, value: {0}", 16),
    ],
)
@pytest.mark.parametrize("step", ["expect-pin", "wait-pin"])
def test_a_pin_is_judged_under_each_of_its_names(pawl, step, fields, pin):
    failure = pawl.fails(scenario(pawl, *(f"{step}: {{{fields.format(it)}}}" for it in (1, 0))))
    assert failure["line"] == 4
    assert failure["expected"].startswith(f"pin {pin} ")


def test_a_control_has_a_name_and_a_delay_nanoseconds(pawl):
    steps = ["set-control: {part-id: btn1, name: pressed, value: 1}", "delay: '0'"]
    steps += ["delay: 2000000ns", "delay: 100 ns", "expect-pin: {part-id: btn1, value: 0}"]
    assert pawl.passes(scenario(pawl, *steps))["time_us"] == 2001


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("expect-pin: {pin: 25, value: 1, expected: 0}", "`expected` is another name for `value`"),
        ("expect-pin: {pin: 25, name: Lit, value: 1}", "`name` is another name for `pin`"),
        ("expect-pin: {part-id: led1, pin: C, value: 0}", "`A` is on pin 25 and its `C` on none"),
        ("expect-pin: {part-id: led2, pin: A, value: 1}", "`C` is on pin 4 and its `A` on none"),
        ("expect-pin: {part-id: btn1, pin: A, value: 1}", "the part's own pin `1.l`"),
        ("expect-pin: {part-id: led, pin: A, value: 1}", "unknown part `led`; did you mean"),
        ("expect-hold: {pin: 25, value: 1, for: 1500ns}", "not a whole number of microseconds"),
        ("take-screenshot: {part-id: oled1, save-to: a.png}", "unknown step `take-screenshot`"),
    ],
)
def test_what_cannot_be_meant_is_refused(pawl, step, cause):
    errors = pawl.refuses(scenario(pawl, step))
    assert "test.yaml:3: " in errors
    assert cause in errors


def test_a_part_of_the_diagram_must_be_declared(pawl):
    errors = pawl.refuses(scenario(pawl, "expect-pin: {part-id: led1, pin: A, value: 1}", head=""))
    assert "unknown part `led1`; give its `type` and `pin` under `parts`" in errors

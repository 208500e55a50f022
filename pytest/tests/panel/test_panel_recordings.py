"""What is done in pawl panel is saved as a scenario that passes."""

import shutil

import pytest
import yaml

from support import BUTTON_LED, ROOT
from window import face, step_by

pytestmark = pytest.mark.sanitized

SCENARIOS = ROOT / "scenarios"

ECHO = r"""
    int main(void)
    {
        for (int letter; (letter = getchar()) != '!';) {
            putchar(letter == '#' ? 0xFF : letter);
        }
        *(volatile int *)8 = 0;
    }
"""


def test_a_recording_passes_notices_a_change_and_overwrites_nothing(pawl, panel):
    shutil.copy(BUTTON_LED, pawl.folder)
    pawl.write("button_led-recording-1.yaml", "mine")
    window = panel("button_led.c", '-DQUOTED="a: #b"')
    for _ in range(2):
        window.mouse("click", face(window.key("t"), "gpio16"))
        frame = step_by(window, "700ms")
    name = "button_led-recording-2.yaml"
    assert window.mouse("click", frame.centre("Save scenario")).shows(f"Saved {name}, which passes")

    assert (pawl.folder / "button_led-recording-1.yaml").read_text() == "mine"
    assert yaml.safe_load((pawl.folder / name).read_text())["defines"] == ['QUOTED="a: #b"']
    test = pawl.passes(name)
    assert (test["time_us"], test["serial"]) == (frame.time_us, "count 1\ncount 2\n")
    for old, new in [("ms(100)", "ms(99)"), ("ms(100)", "ms(101)"), ('"count %', '"total %')]:
        pawl.write("button_led.c", BUTTON_LED.read_text().replace(old, new))
        assert pawl.fails(name)["kind"] == "step"


@pytest.mark.parametrize("name", ["button_clock_wrap", "dimmer", "framed_uart", "overload"])
def test_a_recording_of_a_scenario_passes(pawl, panel, name):
    original = pawl.passes(SCENARIOS / f"{name}.yaml")
    window = panel(SCENARIOS / f"{name}.yaml")
    assert step_by(window, f"{original['time_us']}us").shows("all steps passed")
    window.key("s")
    assert pawl.passes(f"{name}-recording-1.yaml")["serial"] == original["serial"]


def test_a_recording_of_a_loop_that_counts_passes(pawl, panel):
    firmware = pawl.source("""
        int main(void)
        {
            const pawl_input button = pawl_gpio_input(3, PAWL_PULL_UP);
            for (const pawl_output led = pawl_gpio_output(25, false);; pawl_gpio_toggle(led)) {
                for (volatile int i = 0; i < 100000; i += 1 + pawl_gpio_read(button)) {
                }
            }
        }
    """)
    window = panel(firmware)
    window.mouse("click", face(window.key("t"), "gpio3"))
    window.key("t", "t", "s")
    assert (pawl.folder / "main-recording-1.yaml").read_text().count("expect-pin") > 5
    assert pawl.passes("main-recording-1.yaml")["time_us"] == 50_000


def test_the_console_takes_input_and_a_crash_leaves_the_window_usable(pawl, panel):
    window = panel(pawl.source(ECHO))
    typed = ["s", "shift+apostrophe", "space", "x", "BackSpace", "shift+3"]
    frame = window.key("t", "Return", *typed, "Return", "Escape", "s")
    assert frame.shows('s" \\xff')
    assert pawl.passes("main-recording-1.yaml")["serial"] == 's" \ufffd\n'

    frame = window.key("t", "Return", "shift+1", "Return", "Escape", "s")
    assert frame.shows("Failed")
    assert any(word.startswith("crash at 20 ms") for word in frame.words)
    assert any(f"main.c:{pawl.line_of('main.c', 'volatile')}" in word for word in frame.words)
    assert pawl.fails("main-recording-2.yaml")["kind"] == "crash"
    frame = window.key("shift+t")
    assert (frame.time_us, frame.shows("Failed")) == (10_000, False)


def test_parts_show_their_traffic_and_a_slider_sets_a_level_that_is_recorded(pawl, panel):
    window = panel(SCENARIOS / "thermostat/faults.yaml")
    frame = step_by(window, "60ms")
    assert frame.shows("sensor", "i2c-registers at 0x48", "write 00, read 14 00")
    assert frame.shows("fan", "0% at 25 kHz")
    assert "gpio4" not in frame.words
    _, y = frame.centre("level")
    x, _, width, _ = frame.box("3.3 V")
    frame = window.drag((x + width - 90, y), (0, y))
    assert frame.shows("level", "0 V")
    step_by(window, "300ms")
    window.key("s")
    recorded = yaml.safe_load((pawl.folder / "faults-recording-1.yaml").read_text())
    assert recorded["parts"]["sensor"]["registers"] == {0: [0x1400]}
    assert {"set-control": {"control": "level", "value": "0 V", "part-id": "limiter"}} in (
        recorded["steps"]
    )
    pawl.passes("faults-recording-1.yaml")

"""pawl panel takes real clicks and keys, and moves through time both ways."""

import shutil
import subprocess

import pytest

from support import BUTTON_LED, ROOT
from window import DARK, LIT, PRESSED, RIGHT, WHEEL_DOWN, WHEEL_UP, face, step_by

pytestmark = pytest.mark.sanitized

SCENARIOS = ROOT / "scenarios"
FLAT_OUT = ["Up"] * 5


def on_timeline(frame, time_ms, lane="100 ms"):
    """While the ruler starts at 0 and counts in steps of 100 ms."""
    zero, later = (frame.box(label)[0] - 8 for label in ("0 ms", "500 ms"))
    return round(zero + (later - zero) * time_ms / 500), frame.centre(lane)[1]


def test_a_click_lights_the_led_and_a_step_back_undoes_it(panel):
    window = panel(BUTTON_LED)
    frame = window.key("t")
    button, led = face(frame, "gpio16"), face(frame, "gpio25")
    assert window.pixel(led) == DARK

    frame = window.mouse("mousedown", button)
    assert frame.shows("gpio16", "pin 16 low")
    assert frame.shows("count 1")
    assert (window.pixel(button), window.pixel(led)) == (PRESSED, LIT)
    frame = window.mouse("mouseup", button)
    assert frame.shows("gpio16", "pin 16 high")
    assert frame.time_us == 30_000

    frame = window.key("Home")
    assert not frame.shows("count 1")
    assert window.pixel(led) == DARK
    assert window.key("End").shows("count 1")


def test_keys_and_the_right_mouse_button_work_a_button(panel):
    window = panel(BUTTON_LED)
    window.send("1")
    assert window.wait(lambda it: it.time_us == 20_000 and not it.moving).shows("count 1")
    button = face(step_by(window, "1s"), "gpio16")
    window.mouse("click", button, RIGHT)
    assert window.key("t").shows("gpio16", "pin 16 low")
    assert window.mouse("click", button, RIGHT).shows("gpio16", "pin 16 high")


def test_every_event_looks_the_same_forwards_and_back(panel):
    def state(frame):
        words = frame.words
        return frame.time_us, frame.events, words[words.index("BOARD") :]

    window = panel(SCENARIOS / "button_led.yaml")
    forwards = [state(window.key("Right")) for _ in range(10)]
    assert [events for _, events, _ in forwards] == list(range(4, 14))
    assert [state(window.key("Left")) for _ in range(9)] == forwards[-2::-1]


def test_the_bar_steps_and_runs(panel):
    window = panel(SCENARIOS / "button_led.yaml")
    x, y = window.rest().centre("event", -1)
    assert window.mouse("click", (x + 33, y)).shows("at event 4: button")
    window.send("space")
    window.wait(lambda it: it.shows("Running") and it.time_us > 30_000)
    assert window.key("space").shows("Paused")

    frame = window.key(*FLAT_OUT, "space")
    assert frame.shows("flat out")
    assert frame.shows("all steps passed")
    assert frame.shows("Waits for input")
    assert frame.time_us >= 1_610_000


def test_a_bad_duration_is_named(panel):
    frame = panel(BUTTON_LED).key("d", *"5x", "Return")
    assert any(word.startswith("cannot step by `5x`") for word in frame.words)


def test_the_timeline_scrubs_measures_zooms_and_pans(panel):
    window = panel(SCENARIOS / "button_led.yaml")
    frame = step_by(window, "900ms")
    scrubbed = window.drag(on_timeline(frame, 700), on_timeline(frame, 250))
    assert scrubbed.time_us == pytest.approx(250_000, abs=2000)
    assert scrubbed.shows("at line 10")

    x, y = on_timeline(frame, 60, "led")
    assert window.pixel((x, y)) != window.pixel((on_timeline(frame, 160)[0], y))
    edges = [on_timeline(frame, time_ms, "led") for time_ms in (113, 307)]
    assert window.drag(*edges, RIGHT).shows("Δ 200 ms")

    for _ in range(4):
        zoomed = window.mouse("click", on_timeline(frame, 200, "led"), WHEEL_UP)
    assert zoomed.shows("200 ms", "250 ms")
    assert zoomed.box("200 ms")[0] == pytest.approx(frame.box("200 ms")[0], abs=3)
    panned = window.drag((600, y), (500, y))
    assert panned.box("250 ms")[0] == pytest.approx(zoomed.box("250 ms")[0] - 100, abs=1)


def test_an_input_in_the_past_starts_a_new_future(panel):
    window = panel(SCENARIOS / "button_led.yaml")
    assert step_by(window, "5s").shows("count 1")
    frame = window.mouse("click", face(window.key("Home"), "button"))
    assert frame.shows("set aside for your inputs")
    assert window.key("End").time_us == 20_000
    assert window.key("t").words.count("count 1") == 1
    assert window.key("r").shows("at line 7")


def test_the_watchdog_bites_on_time_and_no_sooner(pawl, panel):
    firmware = pawl.source("""
        int main(void)
        {
            pawl_watchdog_start(pawl_ms(15));
            pawl_wait_for_interrupt();
        }
    """)
    window = panel(firmware)
    assert window.key("t").shows("Paused")
    frame = window.key(*FLAT_OUT, "space")
    assert (frame.time_us, frame.shows("Failed")) == (pawl.fails(firmware)["time_us"], True)


def test_a_failed_step_is_marked(pawl, panel):
    steps = ["delay: 5ms", "expect-pin: {pin: 25, value: 1}"]
    frame = panel(pawl.scenario(BUTTON_LED, steps)).key("t")
    assert frame.time_us == 5000
    assert frame.shows("failed at line 4")
    assert frame.shows("expect-pin failed at 5 ms")


@pytest.mark.parametrize(
    ("hang", "shown"), [("for (;;) {}", "Failed"), ("pause();", "Firmware is busy")]
)
def test_a_hang_is_shown_and_can_be_left(pawl, panel, hang, shown):
    firmware = pawl.source(f"""
        #include <unistd.h>

        int main(void)
        {{
            pawl_work(pawl_ms(5));
            pawl_critical_enter();
            {hang}
        }}
    """)
    window = panel(firmware)
    window.send("t")
    window.wait(lambda it: it.shows(shown))
    frame = window.key("Home")
    assert (frame.time_us, frame.shows("Paused")) == (0, True)


def test_many_tasks_scroll_and_a_forgotten_moment_comes_back(panel):
    window = panel(
        ROOT / "tools/benchmark/workloads/tickers.c", "-DTASKS=256", "-DOPERATIONS=UINT32_MAX"
    )
    start = window.rest()
    scrolled = window.mouse("click", start.centre("sleeps"), WHEEL_DOWN)
    assert start.shows("periodic#1", "1", "sleeps")
    assert not scrolled.shows("periodic#1", "1", "sleeps")
    assert step_by(window, "40s").events > 2**21
    assert not window.key("f").shows("0 ms")
    assert window.key("Home").events == start.events
    assert window.key("p").shows("at event 257: periodic#1")


def test_a_long_run_goes_back_and_on_again_with_its_output_and_steps(pawl, panel):
    firmware = pawl.source(r"""
        int main(void)
        {
            const pawl_output led = pawl_gpio_output(1, false);
            for (unsigned tick = 1;; tick++) {
                pawl_work(pawl_us(1));
                pawl_gpio_toggle(led);
                if (tick % 25000 == 0) {
                    printf("tick %u\n", tick);
                }
            }
        }
    """)
    steps = [f'wait-serial: "tick {25000 * count}"' for count in range(1, 9)]
    window = panel(pawl.scenario(firmware, steps))
    forwards = [step_by(window, "45ms"), *(window.key("t") for _ in range(4))]
    assert forwards[-1].shows("tick 200000", "tick 225000")
    assert forwards[-1].shows("all steps passed")
    again = [window.key(key) for key in ["shift+t"] * 4 + ["End"]]
    for frame, first in zip(again, [*forwards[-2::-1], forwards[-1]], strict=True):
        assert (frame.events, frame.words) == (first.events, first.words)


def test_a_copy_of_the_simulator_fails_as_the_original_does(pawl, panel):
    firmware = pawl.source("""
        static void handler(void)
        {
            pawl_work(pawl_us(1));
            if (pawl_now().us == 55000) {
                abort();
            }
        }

        int main(void)
        {
            pawl_irq_attach(2, handler, 1);
            for (pawl_irq_enable(2);; pawl_irq_pend(2)) {
            }
        }
    """)
    window = panel(firmware)
    first = step_by(window, "60ms")
    assert first.shows("irq 2")
    assert any(word.startswith("crash at 55 ms") for word in first.words)
    assert window.key("Left").shows("at event 55,000: irq 2")
    assert window.key("Right").words == first.words


def test_nothing_wakes_a_paused_window(panel):
    window = panel(BUTTON_LED)

    def sleeps_through_screenshots():
        wakes = window.status("voluntary_ctxt_switches")
        assert len({window.pixel((0, 0)) for _ in range(5)}) == 1
        return window.status("voluntary_ctxt_switches") == wakes

    window.until(sleeps_through_screenshots)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([BUTTON_LED], "there is no display"),
        (["missing.yaml"], "missing.yaml: there is no such file"),
        ([SCENARIOS], "a window shows one test"),
        ([BUTTON_LED, "--target=qemu"], "it shows the simulator"),
        ([BUTTON_LED, "--token=nonsense"], "token"),
    ],
)
def test_what_cannot_be_shown_is_refused(pawl, arguments, cause):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY")
    pawl.environment = {key: it for key, it in pawl.environment.items() if key not in hidden}
    run = pawl("panel", *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr


def test_the_command_itself_needs_no_sdl(pawl):
    assert "SDL" not in subprocess.check_output(["ldd", pawl.program], text=True)
    pawl.program = shutil.copy(pawl.program, pawl.folder)
    run = pawl("panel", BUTTON_LED)
    assert run.returncode == 2
    assert "libsdl2-dev" in run.stderr

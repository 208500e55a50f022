"""pawl panel in a real window under Xvfb, with real clicks and keys."""

import json
import shutil
import subprocess

import pytest
import yaml

from support import BUTTON_LED, FIRMWARE, ROOT, line_of
from window import Window, virtual_display

pytestmark = pytest.mark.sanitized

SCENARIOS = ROOT / "scenarios"
LIT, DARK, PRESSED = (0x4A, 0xDE, 0x8B), (0x16, 0x30, 0x1F), (0xFF, 0xC2, 0x4B)
LEFT, RIGHT, WHEEL_UP, WHEEL_DOWN = 1, 3, 4, 5
FLAT_OUT = ["Up"] * 5

ECHO = r"""
    int main(void)
    {
        for (int letter; (letter = getchar()) != '!';) {
            putchar(letter == '#' ? 0xFF : letter);
        }
        *(volatile int *)8 = 0;
    }
"""


@pytest.fixture(scope="module", autouse=True)
def _is_built(program):
    assert program.with_name("pawl-panel").exists(), "build Pawl with -Dpanel=enabled"


@pytest.fixture(scope="module")
def display(tmp_path_factory):
    # SDL loads D-Bus and never shuts it down.
    known_leaks = tmp_path_factory.mktemp("panel") / "leaks"
    known_leaks.write_text("leak:libdbus-1.so\n")
    with virtual_display() as variables:
        yield variables | {"LSAN_OPTIONS": f"suppressions={known_leaks}:print_suppressions=0"}


@pytest.fixture
def panel(pawl, display):
    """Opens windows, each of which must close cleanly."""
    windows = []

    def open_window(*arguments):
        command = [pawl.program, "panel", *arguments]
        windows.append(Window(command, pawl.folder, pawl.environment | display))
        return windows[-1]

    yield open_window
    assert [window.close() for window in windows] == [0] * len(windows)


def face(frame, name, scale=1):
    """A spot on the part that is drawn above that name, clear of its digit and its gleam."""
    x, y = frame.centre(name, -1)
    return x + 7 * scale, y - 30 * scale


def on_timeline(frame, time_ms, lane="100 ms"):
    """While the ruler starts at 0 and counts in steps of 100 ms."""
    zero, later = (frame.box(label)[0] - 8 for label in ("0 ms", "500 ms"))
    return round(zero + (later - zero) * time_ms / 500), frame.centre(lane)[1]


def step_by(window, duration):
    return window.key("d", *duration, "Return", "t")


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


def test_polls_show_inheritance_timers_and_the_holder_of_a_mutex(panel):
    window = panel(SCENARIOS / "inversion_cured.yaml")
    source = SCENARIOS / "inversion.c"
    frame = window.key("p")
    assert frame.time_us == 2000
    assert frame.shows("control", "3", "running")
    assert frame.shows("job", "in 1 ms")

    frame = window.key("p")
    waiting_line = line_of(source, "pawl_gpio_write") - 1
    assert frame.shows("control", "3", "waits", f"inversion.c:{waiting_line}", "for logger")
    assert frame.shows("logger", "1→3", "running")
    assert frame.shows("bus", "held by logger")
    assert window.key("shift+p").shows("control", "3", "running")
    assert window.key("t").shows("bus", "free")


def test_threads_show_who_is_preempted_and_who_waits_for_whom(panel):
    def state(frame):
        return frame.time_us, frame.words[frame.words.index("BOARD") :]

    window = panel(FIRMWARE / "contention.c")
    frame = step_by(window, "7ms")
    assert frame.shows("thread", "main", "31", "waits", "pawl_run()")
    assert frame.shows("thread", "logger", "1→3", "preempted")
    assert frame.shows("thread", "control", "3", "waits")
    assert frame.shows("for logger")
    assert frame.shows("bus", "held by logger")
    assert frame.shows("urgent", "4", "running")
    assert frame.shows("thread logger")

    forwards = [state(window.key("p")) for _ in range(5)]
    assert [time_us for time_us, _ in forwards] == [10_000, 14_000, 15_000, 50_000, 50_000]
    assert [state(window.key("shift+p")) for _ in range(4)] == forwards[-2::-1]


def test_timeouts_are_timers_and_objects_are_found_inside_others(pawl, panel):
    firmware = pawl.source("""
        static struct {
            PAWL_CHANNEL(int, 3) requests;
            pawl_mutex locks[2];
        } bus;

        PAWL_TASK(server, { PAWL_BRANCHES(2) race; int request; })
        {
            PAWL_AWAIT(pawl_mutex_lock(&bus.locks[1]));
            PAWL_AWAIT(pawl_select(&self->race, pawl_channel_receive(&bus.requests, &self->request),
                                   pawl_sleep(pawl_ms(25))));
            pawl_mutex_unlock(&bus.locks[1]);
        }
        PAWL_END

        int main(void)
        {
            pawl_spawn(server, 1);
            pawl_run();
        }
    """)
    window = panel(firmware)
    frame = window.key("t")
    assert frame.shows("server", "in 15 ms")
    assert frame.shows("bus.requests", "0 of 3", "bus.locks[0]", "free")
    assert frame.shows("bus.locks[1]", "held by server")
    assert window.key("t", "t").shows("main has returned")


def test_timers_on_another_clock_show_in_the_system_clocks_time(pawl, panel):
    firmware = pawl.source("""
        PAWL_SOFT_COUNTER(crystal, .bits = 8, .hertz = 4000, .count = 250);
        static pawl_clock rtc;
        static void nothing(pawl_clock_callback *callback) {}
        static pawl_clock_callback later = {.clock = &rtc, .function = nothing};

        PAWL_TASK(sleeper, {})
        {
            PAWL_AWAIT(pawl_sleep(pawl_ms(3)));
            pawl_clock_callback_after(&later, 3999);
            PAWL_AWAIT(pawl_clock_sleep(&rtc, 99));
        }
        PAWL_END

        int main(void)
        {
            rtc = pawl_soft_counter_attach(crystal, 0, 5);
            pawl_spawn(sleeper, 1);
            pawl_run();
        }
    """)
    frame = panel(firmware).key("t")
    assert frame.shows("sleeper", "in 18 ms", "callback", "in 993 ms")
    assert frame.shows("sleep depth")


def test_channels_fill_while_the_consumer_is_held_up(panel):
    window = panel(SCENARIOS / "back_pressure.c")
    assert window.rest().shows("samples", "0 of 2")
    window.mouse("click", face(window.rest(), "gpio16"), RIGHT)
    frame = step_by(window, "1s")
    assert frame.shows("samples", "2 of 2")
    assert frame.shows("sums", "1 of 1")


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


def test_a_race_is_stepped_through_with_its_source(pawl, panel):
    race = [SCENARIOS / "races/check-then-sleep.c", "-DBROKEN"]
    (finding,) = json.loads(pawl("explore", "--json", *race).stdout)["findings"]
    window = panel(*race, "--token", finding["token"])
    frames = [window.rest()] + [window.key("Right") for _ in range(3)]
    places = {frame.words[frame.words.index("SOURCE") + 1] for frame in frames}
    assert len(places) > 1
    assert any(" interrupts " in frame.words for frame in frames)
    last = window.key("End")
    assert last.shows("SOURCE", f"check-then-sleep.c:{finding['line']}")
    assert last.shows(race[0].read_text().splitlines()[finding["line"] - 1])


def test_a_task_s_async_calls_are_listed(panel):
    words = " ".join(panel(FIRMWARE / "nested_calls.c").rest().words)
    assert "branch 1 is at pawl_signal_wait" in words
    assert "called from pawl_call(transact" in words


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


@pytest.mark.parametrize(("size", "scale"), [((800, 540), 1), ((1600, 1080), 2)])
def test_the_layout_fits_the_window(panel, size, scale):
    window = panel(SCENARIOS / "button_led.yaml", f"--scale={scale}")
    window.xdotool("windowsize", "--sync", window.id, *size)
    frame = window.key("t", "t")
    for word in ["TASKS", "TIMERS", "SCENARIO", "TIMELINE", "Paused", "blinker", "reset"]:
        x, y, width, height = frame.box(word)
        assert (x + width <= size[0], y + height <= size[1]) == (True, True), word
    assert window.pixel(face(frame, "led", scale)) == LIT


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


def test_a_dozen_tasks_and_pins_fit(pawl, panel):
    firmware = pawl.source("""
        PAWL_TASK_POOL(blinker, 12, { pawl_output led; })
        {
            pawl_gpio_toggle(self->led);
            PAWL_AWAIT(pawl_sleep(pawl_ms(1000)));
        }
        PAWL_END
        int main(void)
        {
            for (unsigned pin = 0; pin < 12; pin++) {
                pawl_spawn(blinker, 1, .led = pawl_gpio_output(pin, false));
            }
            pawl_run();
        }
    """)
    words = panel(pawl.scenario(firmware, ["delay: 1s"])).key("t").words
    assert [words.count(f"gpio{pin}") for pin in range(12)] == [2] * 12
    assert words.count("sleeps") == 12
    assert min(words.count(f"blinker#{number}") for number in range(1, 13)) >= 2

"""What pawl panel shows of tasks, threads, timers, objects and races."""

import json

import pytest

from support import FIRMWARE, ROOT, line_of
from window import LIT, RIGHT, face, step_by

pytestmark = pytest.mark.sanitized

SCENARIOS = ROOT / "scenarios"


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


@pytest.mark.parametrize(("size", "scale"), [((800, 540), 1), ((1600, 1080), 2)])
def test_the_layout_fits_the_window(panel, size, scale):
    window = panel(SCENARIOS / "button_led.yaml", f"--scale={scale}")
    window.xdotool("windowsize", "--sync", window.id, *size)
    frame = window.key("t", "t")
    for word in ["TASKS", "TIMERS", "SCENARIO", "TIMELINE", "Paused", "blinker", "reset"]:
        x, y, width, height = frame.box(word)
        assert (x + width <= size[0], y + height <= size[1]) == (True, True), word
    assert window.pixel(face(frame, "led", scale)) == LIT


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

"""Runs in which the chip is less kind than the simulator: slow code, and wraps."""

import pytest

from exploring import LITTLE_EFFORT, PASSES, explore, finds, outcome, program, replays
from support import TARGETS

# Each round takes about 3 ms on a chip, in PIECES.
COMPUTES = """
    #ifndef ROUNDS
    #define ROUNDS 72000
    #endif
    #ifndef PIECES
    #define PIECES 1
    #endif
    PAWL_TASK(check, { int piece; })
    {
        for (;;) {
            PAWL_AWAIT(pawl_sleep(pawl_ms(20)));
            for (self->piece = 0; self->piece < PIECES; self->piece++) {
                for (uint32_t i = 0, crc = 1; i < ROUNDS / PIECES; i++) {
                    crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
                    __asm__ volatile("" : "+r"(crc));
                }
                PAWL_AWAIT(pawl_yield());
            }
        }
    }
    PAWL_END
"""

BUTTON = """
    PAWL_TASK(stop, { pawl_input button; pawl_output brake; })
    {
        PAWL_AWAIT(pawl_gpio_wait_level(self->button, false));
        pawl_gpio_write(self->brake, true);
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(check, 1);
        pawl_spawn(stop, 1, .button = pawl_gpio_input(16, PAWL_PULL_UP),
                   .brake = pawl_gpio_output(15, false));
        pawl_run();
    }"""

FEEDS = """
    PAWL_TASK(feed, { pawl_watchdog *watchdog; })
    {
        for (;;) {
            pawl_watchdog_feed(self->watchdog);
            PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(check, 1);
        pawl_spawn(feed, 1, .watchdog = pawl_watchdog_start(pawl_us(TIMEOUT_US)));
        pawl_run();
    }"""


def press(pawl, at, head=""):
    steps = [f"delay: {at}", "set-pin: {pin: 16, value: 0}"]
    steps += ["wait-pin: {pin: 15, value: 1, timeout: 1ms}"]
    return pawl.scenario(program(pawl, COMPUTES + BUTTON), steps, head=head)


def test_a_press_that_comes_during_a_long_computation_is_answered_late(pawl):
    test = press(pawl, "30ms")
    finding = finds(pawl, test, LITTLE_EFFORT)
    assert finding["kind"] == "deadline"
    assert any("`check` computes for" in line for line in finding["story"])
    assert "150 MHz" in finding["report"]
    assert replays(pawl, test, finding)


@pytest.mark.parametrize(
    ("head", "flag"), [("", "-DPIECES=6"), ("clock-hz: 600000000", "-DPIECES=1")]
)
def test_shorter_pieces_or_a_faster_chip_answer_in_time(pawl, head, flag):
    test = press(pawl, "30ms", head)
    assert outcome(pawl, test, flag, "--effort=1", "--as-shipped") in PASSES


@pytest.mark.parametrize("target", ["qemu", "pico2-model"])
def test_steps_on_a_device_do_not_wait_for_a_computation(pawl, target):
    failure = pawl.fails(press(pawl, "20500us"), "--target", target)
    assert "wait-pin failed" in failure["message"]


def test_the_simulator_says_when_a_long_computation_was_free(pawl):
    test = press(pawl, "30ms")
    assert "took no time" in pawl.passes(test, "-DROUNDS=400000")["caveats"][0]
    assert "caveats" not in pawl.passes(test, "-DROUNDS=10000")


@pytest.mark.parametrize("target", TARGETS)
def test_a_computation_starves_the_watchdog_in_a_plain_run(pawl, target):
    test = pawl.scenario(program(pawl, COMPUTES + FEEDS), ["delay: 50ms"])
    failure = pawl.fails(test, "-DTIMEOUT_US=1200", "--target", target)
    assert "watchdog" in failure["message"]
    assert failure["file"] == "firmware.c"
    pawl.passes(test, "-DTIMEOUT_US=12000", "--target", target)


def test_short_computations_add_up_if_they_leave_no_time_to_spare(pawl):
    source = """
        PAWL_TASK(control, { pawl_instant due; int rounds; })
        {
            for (; self->rounds < 50; self->rounds++) {
                self->due = pawl_after(self->due, pawl_us(PERIOD_US));
                PAWL_AWAIT(pawl_sleep_until(self->due));
                PAWL_ASSERT(pawl_elapsed(self->due).us < 2000);
                for (int i = 0; i < 12000; i++) { /* 160 us */
                    __asm__ volatile("");
                }
            }
            exit(0);
        }
        PAWL_END
        int main(void)
        {
            pawl_spawn(control, 1);
            pawl_run();
        }"""
    flags = [program(pawl, source), "--stall=20us", "--effort=1", "--as-shipped"]
    assert outcome(pawl, *flags, "-DPERIOD_US=100") == "assert"
    assert outcome(pawl, *flags, "-DPERIOD_US=300") in PASSES


LAMP = """
    static COUNT ticks(void)
    {
        return (COUNT)(pawl_now().us / TICK_US);
    }
    PAWL_TASK(lamp, { pawl_input button; pawl_output led; COUNT start; })
    {
        BOOT;
        PAWL_AWAIT(pawl_gpio_wait_level(self->button, false));
        pawl_gpio_write(self->led, true);
        for (self->start = ticks(); IS_EARLY;) {
            PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
        }
        pawl_gpio_write(self->led, false);
        PAWL_AWAIT(pawl_gpio_wait_level(self->button, true));
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(lamp, 1, .button = pawl_gpio_input(16, PAWL_PULL_UP),
                   .led = pawl_gpio_output(25, false));
        pawl_run();
    }"""

BY_SUM = "ticks() < (COUNT)((uint32_t)self->start + 50000 / TICK_US)"
BY_DIFFERENCE = "(uint32_t)(ticks() - self->start) < 50000 / TICK_US"


def lamp(pawl, is_early, count="uint32_t", tick_us=1000, boot=""):
    words = {"IS_EARLY": is_early, "COUNT": count, "TICK_US": tick_us, "BOOT": boot}
    source = "".join(f"#define {name} {text}\n" for name, text in words.items()) + LAMP
    steps = ["delay: 1s", "set-pin: {pin: 16, value: 0}"]
    steps += ["expect-hold: {pin: 25, value: 1, for: 45ms}"]
    steps += ["wait-pin: {pin: 25, value: 0, timeout: 20ms}"]
    return pawl.scenario(program(pawl, source), steps)


@pytest.mark.parametrize(
    ("count", "tick_us", "words", "uptime"),
    [
        ("uint32_t", 1, "after 71 minutes", "71min"),
        ("int32_t", 1, "after 35 minutes", "35min"),
        ("uint32_t", 1000, "after 49 days", "1176h"),
        ("int32_t", 1000, "after 24 days", "576h"),
    ],
)
def test_a_time_in_32_bits_wraps(pawl, count, tick_us, words, uptime):
    test = lamp(pawl, BY_SUM, count, tick_us)
    finding = finds(pawl, test)
    assert words in finding["report"]
    assert "just before it wraps" in finding["story"][-1]
    assert replays(pawl, test, finding)
    assert outcome(pawl, test, "--uptime", uptime, "--as-shipped") in PASSES


STAMP = """
    static volatile uint64_t stamp;
    static void on_edge(void)
    {
        stamp = pawl_now().us;
    }
    int main(void)
    {
        stamp = UINT64_MAX; /* Never. */
        on_edge();
        pawl_irq_attach(0, on_edge, 1);
        SOURCE;
        pawl_irq_enable(0);
        for (;;) {
            PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
            const uint32_t state = IS_MASKED ? pawl_critical_enter() : 0;
            const uint64_t seen = stamp;
            IS_MASKED ? pawl_critical_exit(state) : (void)0;
            PAWL_ASSERT(pawl_now().us - seen < 1000000000);
        }
    }"""
WIRED = "parts: {button: {type: button, pin: 16}}"
BY_PIN = "pawl_gpio_route(pawl_gpio_input(16, PAWL_PULL_UP), PAWL_FALLING, 0)"


@pytest.mark.parametrize(
    ("source", "steps", "head"),
    [
        ("pawl_test_irq(0, 1)", [], ""),
        (BY_PIN, ["delay: 25ms", "press: button", "delay: 40ms"], WIRED),
        (BY_PIN, ["delay: 100ms"], "parts: {fan: {type: pulses, pin: 16, rate: 30Hz}}"),
    ],
    ids=["firing", "stimulus", "pulses"],
)
def test_a_time_of_64_bits_tears_where_it_carries(pawl, source, steps, head):
    firmware = program(pawl, STAMP.replace("SOURCE", source))
    test = pawl.scenario(firmware, steps, head=head) if steps else firmware
    quick = ["--effort=5", "--as-shipped"]
    finding = finds(pawl, test, "-DIS_MASKED=0", *quick)
    assert any("the high half of `stamp`" in line for line in finding["story"])
    assert "critical section" in finding["report"]
    assert replays(pawl, test, finding, "-DIS_MASKED=0")
    assert outcome(pawl, test, "-DIS_MASKED=1", *quick) in PASSES


def test_a_shared_time_that_stands_for_the_boot_is_not_blamed_for_a_late_clock(pawl):
    source = """
        static PAWL_THREAD(1024) thread;
        static pawl_mutex lock;
        static pawl_instant last_press;
        static volatile bool is_off;
        static void keys(void *unused)
        {
            (void)unused;
            for (const pawl_input pin = pawl_gpio_input(16, PAWL_PULL_UP);;) {
                PAWL_BLOCK(pawl_gpio_wait_edge(pin, PAWL_FALLING));
                PAWL_ASSERT(!is_off);
                PAWL_BLOCK(pawl_mutex_lock(&lock));
                last_press = pawl_now();
                pawl_mutex_unlock(&lock);
            }
        }
        int main(void)
        {
            for (pawl_thread_start(&thread, keys, NULL, 2);;) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(100)));
                PAWL_BLOCK(pawl_mutex_lock(&lock));
                is_off |= pawl_now().us - last_press.us > 600000000;
                pawl_mutex_unlock(&lock);
            }
        }"""
    steps = ["delay: 50ms", "press: button", "delay: 300ms", "press: button", "delay: 100ms"]
    test = pawl.scenario(program(pawl, source), steps, head=WIRED)
    assert outcome(pawl, test, LITTLE_EFFORT, "--as-shipped") in PASSES


@pytest.mark.parametrize(
    ("has_come", "results"), [("now >= next", ["assert"]), ("(int32_t)(now - next) >= 0", PASSES)]
)
def test_a_deadline_that_begins_as_a_constant_starts_as_late_as_the_clock(pawl, has_come, results):
    source = f"""
        static volatile uint32_t next = 100, last;
        int main(void)
        {{
            for (;; PAWL_BLOCK(pawl_sleep(pawl_ms(10)))) {{
                const uint32_t now = (uint32_t)(pawl_now().us / 1000);
                if ({has_come}) {{
                    PAWL_ASSERT(now - last >= 80);
                    last = now;
                    next += 100;
                }}
            }}
        }}"""
    test = pawl.scenario(program(pawl, source), ["delay: 500ms"])
    assert outcome(pawl, test, LITTLE_EFFORT, "--as-shipped") in results


def test_a_difference_survives_the_wrap_and_start_up_never_meets_it(pawl):
    boot = "for (self->start = ticks(); " + BY_SUM + ";) PAWL_AWAIT(pawl_sleep(pawl_ms(10)))"
    report = explore(pawl, lamp(pawl, BY_DIFFERENCE, boot=boot), "--as-shipped")
    assert report["result"] in PASSES
    assert not any("wrap" in bound for bound in report["bounds"])


def test_firmware_may_rely_on_its_clock_starting_at_zero(pawl):
    test = lamp(pawl, BY_DIFFERENCE, boot="PAWL_ASSERT(pawl_now().us < 1000000)")
    report = explore(pawl, test, "--as-shipped")
    assert report["result"] in PASSES
    assert any("a wrap of 32-bit times is not tried" in bound for bound in report["bounds"])


@pytest.mark.parametrize(
    ("is_bounce", "result"), [("now < last + 30000", "found"), ("now - last < 30000", "exhausted")]
)
def test_a_deadline_that_has_passed_lies_ahead_again_behind_the_wrap(pawl, is_bounce, result):
    source = f"""
        static uint32_t micros(void) {{ return (uint32_t)pawl_now().us; }}
        int main(void)
        {{
            const pawl_input button = pawl_gpio_input(16, PAWL_PULL_UP);
            micros();
            for (uint32_t last = 0;;) {{
                PAWL_BLOCK(pawl_gpio_wait_edge(button, PAWL_FALLING));
                const uint32_t now = micros();
                if (!({is_bounce})) {{
                    last = now;
                    puts("pressed");
                }}
            }}
        }}"""
    steps = ["repeat: {times: 2, steps: [{delay: 1s}, {press: button}, {wait-serial: pressed}]}"]
    test = pawl.scenario(program(pawl, source), steps, head=WIRED)
    assert explore(pawl, test, "--on-time")["result"] == result


def test_endless_firmware_meets_the_wrap_without_a_scenario(pawl):
    source = """
        PAWL_TASK(sample, { uint32_t last_ms; })
        {
            for (;;) {
                self->last_ms = (uint32_t)(pawl_now().us / 1000);
                PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
                PAWL_ASSERT((uint32_t)(pawl_now().us / 1000) > self->last_ms);
            }
        }
        PAWL_END
        int main(void)
        {
            pawl_spawn(sample, 1);
            pawl_run();
        }"""
    assert "after 49 days" in finds(pawl, program(pawl, source))["report"]


def test_a_wrap_is_tried_early_in_code_that_also_runs_later(pawl):
    source = """
        static uint32_t micros(void) { return (uint32_t)pawl_now().us; }
        int main(void)
        {
            const pawl_output lamp = pawl_gpio_output(25, false);
            for (;;) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(20)));
                const uint32_t start = micros();
                PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
                pawl_gpio_write(lamp, micros() > start + 1500);
            }
        }"""
    steps = ["expect-hold: {pin: 25, value: 0, for: 100ms}", "delay: 1s"]
    assert "wraps" in finds(pawl, pawl.scenario(program(pawl, source), steps))["report"]

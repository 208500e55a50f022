"""What a stimulus sets off only later, and what does not count when a stimulus is moved."""

import pytest

from exploring import LITTLE_EFFORT, PASSES, finds, outcome, program, replays

QUICK = [LITTLE_EFFORT, "--as-shipped"]
PARTS = "parts: {key: {type: button, pin: 10}, chip: {type: i2c-registers, sda: 4, scl: 5, "
PARTS += "address: 9}}"

SALE = """
    static PAWL_THREAD(1024) thread;
    static volatile unsigned total, sales;
    static void clerk(void *unused)
    {
        (void)unused;
        PAWL_BLOCK(pawl_sleep(pawl_ms(500)));
        const uint32_t state = IS_MASKED ? pawl_critical_enter() : 0;
        total += 1;
        IS_MASKED ? pawl_critical_exit(state) : (void)0;
        PAWL_BLOCK(pawl_sleep(pawl_ms(300)));
        const uint32_t outer = pawl_critical_enter();
        PAWL_ASSERT(total == 1 + 10 * sales);
        pawl_critical_exit(outer);
    }
    PAWL_TASK(beat, {})
    {
        for (;;) {
            PAWL_AWAIT(pawl_sleep(pawl_ms(45)));
        }
    }
    PAWL_END
    PAWL_TASK(key, { pawl_input pin; pawl_i2c_device chip; uint8_t bytes[4]; })
    {
        PAWL_AWAIT(pawl_gpio_wait_level(self->pin, false));
        WAITS
        total += 10;
        sales++;
    }
    PAWL_END
    int main(void)
    {
        pawl_thread_start(&thread, clerk, NULL, 1);
        pawl_spawn(beat, 2);
        pawl_spawn(key, 2, pawl_gpio_input(10, PAWL_PULL_UP),
                   pawl_i2c_device_at(pawl_i2c_controller(4, 5, 100000), 9));
        pawl_run();
    }"""
DEBOUNCE = "PAWL_AWAIT(pawl_sleep(pawl_ms(10)));"
MOTOR = "PAWL_AWAIT(pawl_sleep(pawl_ms(100)));"
TRANSFER = "PAWL_AWAIT(pawl_i2c_read(&self->chip, self->bytes, 4));"


@pytest.mark.parametrize(
    "waits",
    [MOTOR, DEBOUNCE + MOTOR, TRANSFER, DEBOUNCE + TRANSFER + MOTOR],
    ids=["behind another timer", "two sleeps", "a transfer", "all three"],
)
def test_a_race_is_found_however_far_behind_its_stimulus(pawl, waits):
    steps = ["delay: 200ms", "press: {part-id: key, for: 30ms, bounce: 1ms}", "delay: 700ms"]
    test = pawl.scenario(program(pawl, SALE.replace("WAITS", waits)), steps, head=PARTS)
    finding = finds(pawl, test, "-DIS_MASKED=0", *QUICK)
    assert "total == 1 + 10 * sales" in finding["message"]
    assert replays(pawl, test, finding, "-DIS_MASKED=0")


def test_a_race_is_found_in_code_that_also_runs_without_its_stimulus(pawl):
    source = (
        SALE.replace("WAITS", TRANSFER + MOTOR)
        .replace(
            "PAWL_AWAIT(pawl_gpio_wait_level(self->pin, false));",
            "for (;; ) { if (sales) { PAWL_AWAIT(pawl_gpio_wait_edge(self->pin, PAWL_FALLING)); }",
        )
        .replace("sales++;", "sales++; }")
    )
    test = pawl.scenario(
        program(pawl, source), ["delay: 200ms", "press: key", "delay: 700ms"], head=PARTS
    )
    assert "total == 1 + 10 * sales" in finds(pawl, test, "-DIS_MASKED=0", *QUICK)["message"]


def test_firmware_without_such_a_race_passes(pawl):
    firmware = program(pawl, SALE.replace("WAITS", DEBOUNCE + TRANSFER + MOTOR))
    test = pawl.scenario(firmware, ["delay: 200ms", "press: key", "delay: 700ms"], head=PARTS)
    assert outcome(pawl, test, "-DIS_MASKED=1", *QUICK) in PASSES


LOGGER = """
    static PAWL_THREAD(1024) thread;
    static pawl_waker wanted;
    static volatile uint32_t value, acknowledged;
    static uint32_t in_flash, offset;
    static void logger(void *storage)
    {
        for (;;) {
            PAWL_BLOCK_UNTIL(&wanted, value != acknowledged);
            in_flash = value;
            PAWL_BLOCK(pawl_storage_write(storage, offset += 4, &in_flash, 4));
            acknowledged = SAVED;
        }
    }
    PAWL_TASK(key, { pawl_input pin; })
    {
        PAWL_AWAIT(pawl_gpio_wait_level(self->pin, false));
        PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
        value++;
        pawl_waker_wake(&wanted);
    }
    PAWL_END
    PAWL_TASK(beat, {})
    {
        for (;;) {
            PAWL_AWAIT(pawl_sleep(pawl_ms(23)));
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(beat, 1);
        pawl_thread_start(&thread, logger, pawl_storage_open(), 1);
        pawl_spawn(key, 2, pawl_gpio_input(10, PAWL_PULL_UP));
        PAWL_BLOCK(pawl_sleep(pawl_ms(500)));
        value++;
        pawl_waker_wake(&wanted);
        PAWL_BLOCK(pawl_sleep(pawl_ms(500)));
        printf("saved %u\\n", (unsigned)in_flash);
        pawl_run();
    }"""


@pytest.mark.parametrize(
    ("least", "saved", "results"),
    [
        ("10ms", "value", ["deadline", "assert"]),
        ("10ms", "in_flash", PASSES),
        ("510ms", "value", PASSES),
    ],
)
def test_a_step_counts_wherever_its_range_lets_the_stimulus_come(pawl, least, saved, results):
    steps = [f"delay: {{min: {least}, max: 700ms}}", "press: key", "wait-serial: saved 2"]
    test = pawl.scenario(program(pawl, LOGGER), steps, head=PARTS)
    assert outcome(pawl, test, f"-DSAVED={saved}", *QUICK) in results


@pytest.mark.parametrize("work_us", [0, 400])
def test_a_press_that_is_cut_short_fails_no_debounce(pawl, work_us):
    source = """
        PAWL_TASK(key, { pawl_input pin; pawl_output led; })
        {
            for (;;) {
                PAWL_AWAIT(pawl_gpio_wait_level(self->pin, false));
                PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
                if (!pawl_gpio_read(self->pin)) {
                    pawl_gpio_write(self->led, true);
                    pawl_work(pawl_us(WORK_US));
                    PAWL_AWAIT(pawl_gpio_wait_level(self->pin, true));
                }
            }
        }
        PAWL_END
        PAWL_TASK(beat, {})
        {
            for (;;) {
                PAWL_AWAIT(pawl_sleep(pawl_ms(250)));
            }
        }
        PAWL_END
        int main(void)
        {
            for (volatile int i = 0; i < 5000; i++) {} /* So that computations are timed. */
            pawl_spawn(key, 5, pawl_gpio_input(10, PAWL_PULL_UP), pawl_gpio_output(25, false));
            pawl_spawn(beat, 3);
            pawl_run();
        }"""
    steps = ["delay: 240.4ms", "press: {part-id: key, for: 30ms, bounce: 2ms}"]
    steps += ["wait-pin: {pin: 25, value: 1, timeout: 50ms}"]
    test = pawl.scenario(program(pawl, source), steps, head=PARTS)
    assert outcome(pawl, test, f"-DWORK_US={work_us}", *QUICK) in PASSES


def test_a_finding_is_not_cut_down_to_a_stimulus_that_is_only_early(pawl):
    source = """
        static PAWL_THREAD(1536) thread;
        static volatile unsigned cash, credit;
        static void console(void *uart)
        {
            for (char line[16];;) {
                PAWL_BLOCK(pawl_uart_read_line(uart, line, sizeof line));
                const unsigned first = cash, second = credit;
                PAWL_ASSERT(first == second);
                printf("cash %u\\n", first);
            }
        }
        int main(void)
        {
            pawl_thread_start(&thread, console, pawl_uart_console(), 1);
            PAWL_BLOCK(pawl_sleep(pawl_ms(620)));
            cash = credit = 10;
            pawl_run();
        }"""
    steps = ["delay: 1500ms", 'write-serial: "audit\\n"', "wait-serial: cash 10"]
    test = pawl.scenario(program(pawl, source), steps)
    assert "first == second" in finds(pawl, test, *QUICK)["message"]


def test_the_last_edge_of_a_bounce_meets_a_task(pawl):
    source = """
        int main(void)
        {
            const pawl_input pin = pawl_gpio_input(3, PAWL_PULL_DOWN);
            PAWL_BLOCK(pawl_sleep(pawl_ms(50)));
            if (!pawl_gpio_read(pin)) {
                PAWL_BLOCK(pawl_gpio_wait_edge(pin, PAWL_RISING));
            }
            puts("high");
        }"""
    steps = ["delay: 20ms", "set-pin: {pin: 3, value: 1, bounce: 2ms}", "wait-serial: high"]
    assert "wait-serial" in finds(pawl, pawl.scenario(program(pawl, source), steps))["message"]

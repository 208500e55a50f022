"""Runs in which flash takes as long as its datasheet allows."""

import pytest

from exploring import PASSES, finds, outcome, program, replays

ERASES = """
    PAWL_TASK(save, { pawl_watchdog *watchdog; })
    {
        PAWL_AWAIT(pawl_storage_erase(pawl_storage_open(), 0));
        pawl_watchdog_feed(self->watchdog);
        exit(0);
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(save, 1, .watchdog = pawl_watchdog_start(pawl_ms(TIMEOUT_MS)));
        pawl_run();
    }"""


def test_an_erase_of_worn_flash_starves_the_watchdog(pawl):
    test = program(pawl, ERASES)
    finding = finds(pawl, test, "-DTIMEOUT_MS=390")
    assert "watchdog" in finding["message"]
    assert "--typical-flash" in finding["report"]
    assert replays(pawl, test, finding, "-DTIMEOUT_MS=390")
    assert outcome(pawl, test, "-DTIMEOUT_MS=390", "--typical-flash") in PASSES
    assert outcome(pawl, test, "-DTIMEOUT_MS=410") in PASSES


WIRED = "parts: {button: {type: button, pin: 16}}"


def test_a_worn_erase_is_tried_behind_one_that_would_upset_the_steps(pawl):
    source = """
        int main(void)
        {
            pawl_storage *storage = pawl_storage_open();
            const pawl_input button = pawl_gpio_input(16, PAWL_PULL_UP);
            PAWL_BLOCK(pawl_storage_erase(storage, 0));
            PAWL_BLOCK(pawl_gpio_wait_level(button, false));
            pawl_watchdog_start(pawl_ms(300));
            PAWL_BLOCK(pawl_storage_erase(storage, 4096));
            puts("saved");
        }"""
    steps = ["delay: 200ms", "press: button", "wait-serial: saved"]
    test = pawl.scenario(program(pawl, source), steps, head=WIRED)
    finding = finds(pawl, test, "--on-time")
    assert "--typical-flash" in finding["report"]
    assert replays(pawl, test, finding)


SAVES = """
    PAWL_TASK(saver, { pawl_input button; pawl_storage *storage; })
    {
        PAWL_AWAIT(pawl_gpio_wait_level(self->button, false));
        PAWL_AWAIT(pawl_sleep(pawl_ms(DELAY_MS)));
        PAWL_AWAIT(pawl_storage_erase(self->storage, 0));
        puts("saved");
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(saver, 1, pawl_gpio_input(16, PAWL_PULL_UP), pawl_storage_open());
        for (pawl_watchdog *dog = pawl_watchdog_start(pawl_ms(TIMEOUT_MS));;) {
            PAWL_BLOCK(pawl_sleep(pawl_ms(500)));
            pawl_watchdog_feed(dog);
        }
    }"""


@pytest.mark.parametrize(
    ("delay_ms", "timeout_ms", "steps"),
    [
        (15, 890, ["press: button", "delay: 1s"]),
        (15, 910, ["press: button", "delay: 1s"]),
        (15, 890, ["press: {part-id: button, bounce: 2ms}", "delay: 1s"]),
        (180, 890, ["press: button", "delay: 1s"]),
        (15, 890, ["press: button", "wait-serial: {text: saved, timeout: 100ms}"]),
        (15, 890, ["press: button", "delay: 20ms"]),
    ],
    ids=["short", "long enough", "bounce", "after the release", "strict step", "early end"],
)
def test_a_worn_erase_begins_just_before_the_watchdog_is_fed(pawl, delay_ms, timeout_ms, steps):
    test = pawl.scenario(program(pawl, SAVES), ["delay: 520ms", *steps], head=WIRED)
    words = [f"-DDELAY_MS={delay_ms}", f"-DTIMEOUT_MS={timeout_ms}", "--effort=10", "--as-shipped"]
    assert outcome(pawl, test, *words) in (["crash"] if timeout_ms < 900 else PASSES)


def test_an_erase_that_a_timer_makes_hides_none_that_a_press_does(pawl):
    logger = """
        PAWL_TASK(logger, { pawl_storage *storage; })
        {
            PAWL_AWAIT(pawl_sleep(pawl_ms(525)));
            PAWL_AWAIT(pawl_storage_erase(self->storage, 4096));
        }
        PAWL_END
        int main(void)
        {
            pawl_storage *storage = pawl_storage_open();
            pawl_spawn(logger, 1, storage);"""
    source = SAVES.replace("pawl_storage_open()", "storage").replace(
        "int main(void)\n    {", logger
    )
    steps = ["delay: 520ms", "press: button", "delay: 1s"]
    test = pawl.scenario(program(pawl, source), steps, head=WIRED)
    words = ["-DDELAY_MS=180", "-DTIMEOUT_MS=890", "--effort=10", "--as-shipped"]
    assert outcome(pawl, test, *words) == "crash"


ERASES_BESIDE_A_HOST = """
    static uint8_t status[2], erase[4] = {0xD8};
    PAWL_TASK(eraser, { pawl_spi_device flash; int erases, polls; })
    {
        for (;; PAWL_ASSERT(++self->erases < 4)) {
            PAWL_AWAIT(pawl_sleep(pawl_ms(150)));
            PAWL_AWAIT(pawl_spi_write(&self->flash, "\\6", 1));
            PAWL_AWAIT(pawl_spi_write(&self->flash, erase, 4));
            for (self->polls = 0; self->polls < POLLS && (!self->polls++ || status[1] & 1);) {
                PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
                PAWL_AWAIT(pawl_spi_exchange(&self->flash, "\\5", status, 2));
            }
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(eraser, 2, pawl_spi_device_on(pawl_spi_controller(2, 3, 4), 5, 4000000, 0));
        const pawl_input beat = pawl_gpio_input(16, PAWL_PULL_UP);
        pawl_gpio_output(25, true);
        for (pawl_watchdog *dog = pawl_watchdog_start(pawl_ms(300));; pawl_watchdog_feed(dog)) {
            PAWL_BLOCK(pawl_gpio_wait_edge(beat, PAWL_FALLING));
        }
    }"""


@pytest.mark.parametrize(("polls", "results"), [(1000, PASSES), (3, ["misuse"])])
def test_a_slow_erase_holds_back_no_stimulus_and_needs_none_beyond_the_end(pawl, polls, results):
    head = "parts: {host: {type: button, pin: 16}, "
    head += "it: {type: spi-flash, sck: 2, mosi: 3, miso: 4, cs: 5}}"
    steps = ["delay: 80ms", "press: host", "expect-pin: {pin: 25, value: 1}"] * 3
    test = pawl.scenario(program(pawl, ERASES_BESIDE_A_HOST), steps, head=head)
    assert outcome(pawl, test, f"-DPOLLS={polls}", "--effort=10", "--as-shipped") in results

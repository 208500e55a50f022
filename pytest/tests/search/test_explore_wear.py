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

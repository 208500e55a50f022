"""What a Pico 2 does with console input that is not taken, and with a pin that nothing drives."""

import pytest

from exploring import finds, outcome, program

READS = """
    int main(void)
    {
        pawl_uart *console = pawl_uart_console();
        char line[80];
        for (unsigned count = 0; strcmp(line, "end\\n") != 0 || !count; count++) {
            PAWL_BLOCK(pawl_uart_read_line(console, line, sizeof line));
            PAWL_ASSERT(strlen(line) == 64 ? atoi(line) == (int)count : count == 48);
            const uint32_t state = pawl_critical_enter();
            pawl_work(pawl_us(MASKED_US));
            pawl_critical_exit(state);
            PAWL_BLOCK(pawl_sleep(pawl_ms(SLEEP_MS)));
        }
        puts("whole");
    }
"""


def pasting(pawl, head=""):
    text = "".join(f"{number:063}\\n" for number in range(48))
    steps = [f'write-serial: "{text}end\\n"', "wait-serial: {text: whole, timeout: 2s}"]
    return pawl.scenario(program(pawl, READS), steps, head=head)


@pytest.mark.parametrize(("masked_us", "sleep_ms"), [(0, 20), (5000, 0)])
def test_console_input_is_lost_by_a_slow_reader_and_under_a_long_mask(
    pawl, target, masked_us, sleep_ms
):
    words = [f"-DMASKED_US={masked_us}", f"-DSLEEP_MS={sleep_ms}", "--target", target]
    failure = pawl.fails(pasting(pawl), *words)
    assert ("serial input was lost" in failure["report"]) == (target != "pico2-model")


def test_console_input_that_the_uart_can_keep_arrives_whole(pawl, target):
    pawl.passes(pasting(pawl), "-DMASKED_US=1000", "-DSLEEP_MS=6", "--target", target)


def test_a_console_without_a_rate_loses_nothing(pawl):
    pawl.passes(pasting(pawl, "baud: unlimited"), "-DMASKED_US=0", "-DSLEEP_MS=20")


LIGHTS = """
    int main(void)
    {
        const pawl_input key = pawl_gpio_input(16, PULL);
        const pawl_output lamp = pawl_gpio_output(25, false);
        PAWL_BLOCK(pawl_gpio_wait_level(key, true));
        pawl_gpio_write(lamp, true);
    }
"""


def lighting(pawl, resistor):
    steps = ["expect-hold: {pin: 25, value: 0, for: 5ms}", "press: key"]
    head = f"parts: {{key: {{type: button, pin: 16, active: high, resistor: {resistor}}}}}"
    return pawl.scenario(
        program(pawl, LIGHTS), [*steps, "expect-pin: {pin: 25, value: 1}"], head=head
    )


def test_a_search_lets_an_open_input_with_no_pull_read_high(pawl):
    words = [lighting(pawl, "false"), "-DPULL=PAWL_PULL_NONE"]
    finding = finds(pawl, *words)
    assert "an input that has no pull reads high" in finding["report"]
    assert finds(pawl, *words, "--token", finding["token"], command="replay")["line"] == 3


@pytest.mark.parametrize(("pull", "resistor"), [("DOWN", "false"), ("NONE", "true")])
def test_a_pull_or_a_resistor_holds_an_open_input(pawl, pull, resistor):
    assert outcome(pawl, lighting(pawl, resistor), f"-DPULL=PAWL_PULL_{pull}") == "exhausted"


def test_a_resistor_brings_an_input_low_in_spite_of_the_erratum(pawl, target):
    firmware = pawl.source("int main(void) { pawl_gpio_input(16, PAWL_PULL_DOWN); }")
    head = "parts: {key: {type: button, pin: 16, active: high, resistor: true}}"
    name = pawl.scenario(firmware, ["press: key", "expect-pin: {pin: 16, value: 0}"], head=head)
    assert "E9" not in "".join(pawl.passes(name, "--target", target).get("caveats", []))


@pytest.mark.parametrize("storage", ["const", ""])
def test_dma_may_not_read_the_flash_while_it_is_erased(pawl, storage):
    firmware = pawl.source(f"""
        #include <pawl_rp2350.h>
        static {storage} char text[200] = "a long line";
        static PAWL_BRANCHES(2) both;
        int main(void)
        {{
            pawl_storage *flash = pawl_storage_open();
            pawl_dma *dma = pawl_dma_channel(0);
            PAWL_BLOCK(pawl_all(&both, pawl_dma_uart_write(dma, pawl_uart_console(), text, 200),
                                pawl_storage_erase(flash, 0)));
        }}
    """)
    (test,) = pawl.report(firmware, "--target", "pico2-model")["tests"]
    assert ("the flash is read while" in str(test.get("failure"))) == bool(storage)
    assert test["result"] == ("failed" if storage else "passed")


@pytest.mark.parametrize(("start", "expected"), [("", "failed"), ("= {0}", "passed")])
def test_a_signal_on_a_stack_must_start_as_zero(pawl, start, expected):
    firmware = pawl.source(f"""
        static PAWL_THREAD(1024) worker;
        static void work(void *unused)
        {{
            PAWL_SIGNAL(int) done {start};
            (void)!pawl_signal_try_take(&done, NULL);
        }}
        int main(void) {{ pawl_thread_start(&worker, work, NULL, 1); pawl_run(); }}
    """)
    report = pawl.report(firmware)
    assert (report["result"], "give it `= {0}`" in str(report)) == (expected, not start)

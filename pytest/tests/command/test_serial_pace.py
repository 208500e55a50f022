"""Output holds its writer back, on every target, as the Pico 2's UART does."""

import math

import pytest

from devices import alone
from support import FIRMWARE

PACED = FIRMWARE / "paced.c"
PACED_OUTPUT = "".join(letter * 97 for letter in "abcd") + "e" * 50 + "done\n"

LOG_DUMP = """
    PAWL_TASK(feeder, { pawl_watchdog *dog; })
    {
        for (;;) {
            pawl_watchdog_feed(self->dog);
            PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
        }
    }
    PAWL_END
    PAWL_TASK(logger, { char unused; })
    {
        for (int line = 0; line < 20; line++) {
            printf("entry %d of the log\\n", line);
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(feeder, 2, .dog = pawl_watchdog_start(pawl_ms(20)));
        pawl_spawn(logger, 1);
        pawl_run();
    }"""


def test_every_kind_of_writer_is_held_back(pawl, target):
    test = pawl.passes("--target", target, pawl.scenario(PACED, ['wait-serial: "done\\n"']))
    assert test["serial"] == PACED_OUTPUT


def test_the_image_that_ships_is_held_back_alike(pawl):
    assert alone(pawl, PACED, ms=60, cable="uart").stdout.decode() == PACED_OUTPUT


def test_a_log_dump_starves_the_watchdog(pawl, target):
    def dump(head=""):
        return "--target", target, pawl.scenario(pawl.source(LOG_DUMP), ["delay: 50ms"], head=head)

    failure = pawl.fails(*dump())
    assert "the watchdog was not fed" in failure["message"]
    assert failure["time_us"] // 1000 == 20
    pawl.passes(*dump("baud: 921600"))
    pawl.passes(*dump("baud: unlimited"))


def test_a_search_is_held_back_too(pawl):
    run = pawl("explore", pawl.scenario(pawl.source(LOG_DUMP), ["delay: 50ms"]))
    assert run.returncode == 1
    assert "the watchdog was not fed" in run.stdout


@pytest.mark.parametrize(("size", "baud"), [(33, 115200), (34, 115200), (1000, 9600)])
def test_a_step_sees_a_byte_as_the_uart_takes_it(pawl, size, baud):
    firmware = pawl.source(f'int main(void) {{ printf("%{size}s", "!"); }}')
    test = pawl.passes(pawl.scenario(firmware, ['wait-serial: "!"'], head=f"baud: {baud}"))
    assert test["time_us"] == math.ceil((size - 33) * 10_000_000 / baud)


def test_threads_and_handlers_print_in_the_middle_of_a_printf(pawl, target):
    code = """
        static PAWL_THREAD(1024) threads[2];
        static void handler(void) { putchar('h'); }
        static void urgent(void *unused)
        {
            for (int i = 0; i < 5; i++) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
                printf("%c%c", 'u', 'u');
                pawl_irq_pend(0);
            }
        }
        static void slow(void *unused)
        {
            printf("%070d", 0);
            for (int i = 0; i < 70; i++) {
                putchar('1');
            }
            exit(0);
        }
        int main(void)
        {
            pawl_irq_attach(0, handler, 1);
            pawl_irq_enable(0);
            pawl_thread_start(&threads[0], slow, NULL, 1);
            pawl_thread_start(&threads[1], urgent, NULL, 2);
            pawl_run();
        }"""
    serial = pawl.passes("--target", target, pawl.source(code))["serial"]
    assert serial.replace("uuh", "") == "0" * 70 + "1" * 70
    assert serial.count("uuh") == 5
    assert "0uuh0" in serial
    assert "1uuh1" in serial


def test_dma_is_held_back_and_tells_how_far_it_got(pawl):
    code = """
        #include <pawl_rp2350.h>
        static char text[100];
        PAWL_TASK(writer, { PAWL_BRANCHES(2) race; pawl_uart *uart; pawl_dma *dma; })
        {
            memset(text, 'a', sizeof text);
            PAWL_AWAIT(pawl_within(&self->race, pawl_us(1000),
                                   pawl_dma_uart_write(self->dma, self->uart, text, 100)));
            PAWL_ASSERT(pawl_dma_moved(self->dma) == 33 + 11);
            memset(text, 'b', sizeof text);
            PAWL_AWAIT(pawl_dma_uart_write(self->dma, self->uart, text, 100));
            exit(pawl_dma_moved(self->dma) != 100);
        }
        PAWL_END
        int main(void)
        {
            pawl_spawn(writer, 1, .uart = pawl_uart_console(), .dma = pawl_dma_channel(0));
            pawl_run();
        }"""
    test = pawl.passes("--target", "pico2-model", pawl.source(code))
    assert test["serial"] == "a" * 44 + "b" * 100
    assert 9635 <= test["time_us"] <= 9735


@pytest.mark.parametrize("baud", ["0", "fast", "9600.5", "100000001"])
def test_a_bad_rate_is_refused(pawl, baud):
    scenario = pawl.scenario(PACED, ["delay: 1ms"], head=f"baud: {baud}")
    assert "test.yaml:4: `baud` is `unlimited` or a whole number" in pawl.refuses(scenario)

"""What stands in for the RP2350's drivers passes no firmware that fails on those drivers."""

import pytest

from support import TARGETS

on_every_target = pytest.mark.parametrize("target", TARGETS)

CHIP = "chip: {type: i2c-registers, sda: 4, scl: 5, address: 0x48}"


def output(pawl, target, code, steps=(), parts=(CHIP,)):
    """The words that the firmware prints before `end`."""
    steps = [*steps, "wait-serial: {text: end, timeout: 10s}"]
    name = pawl.scenario(pawl.source(code), steps, head=f"parts: {{{', '.join(parts)}}}")
    return pawl.passes(name, "--target", target)["serial"].split()[:-1]


TIMED_TRANSFERS = """
    static uint8_t bytes[320];
    static const unsigned sizes[] = {1, 3, 4, 5, 8, 9, 12, 16, 17, 31, 32, 33, 40, 64, 320};
    #define TIME(transfer) \\
        for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++) { \\
            PAWL_BLOCK(pawl_sleep(pawl_ms(2))); \\
            const pawl_instant start = pawl_now(); \\
            PAWL_ASSERT(PAWL_BLOCK(transfer) == PAWL_IO_OK); \\
            printf("%d ", (int)pawl_elapsed(start).us); \\
        }
    int main(void) {
        static const unsigned khz[] = {101, 1000, 5000, 8000, 9400, 11000, 12500, 75000};
        pawl_spi *bus = pawl_spi_controller(18, 19, 16);
        for (unsigned rate = 0; rate < 8; rate++) {
            pawl_spi_device device = pawl_spi_device_on(bus, 8 + rate, 1000 * khz[rate], 0);
            TIME(pawl_spi_read(&device, bytes, sizes[i]))
        }
        pawl_i2c_device chip = pawl_i2c_device_at(pawl_i2c_controller(4, 5, 997000), 0x48);
        TIME(pawl_i2c_write(&chip, bytes, sizes[i]))
        TIME(pawl_i2c_write_read(&chip, bytes, 1, bytes, sizes[i]))
        puts("end");
    }
"""


def test_a_transfer_is_never_quicker_than_on_the_model_nor_much_slower(pawl):
    simulated, modelled = (output(pawl, it, TIMED_TRANSFERS) for it in ["sim", "pico2-model"])
    assert len(modelled) == 150
    pairs = zip(map(int, simulated), map(int, modelled), strict=True)
    assert [(ours, real) for ours, real in pairs if not real <= ours <= 1.15 * real + 8] == []


@on_every_target
def test_a_stuck_bus_is_told_as_such_after_a_transfer_that_was_cut_short(pawl, target):
    code = """
        int main(void) {
            pawl_i2c *bus = pawl_i2c_controller(4, 5, 100000);
            pawl_i2c_device chip = pawl_i2c_device_at(bus, 0x48), none = pawl_i2c_device_at(bus, 9);
            static PAWL_BRANCHES(2) race;
            static uint8_t bytes[99];
            for (unsigned turn = 0; turn < 2; turn++) {
                PAWL_BLOCK(pawl_within(&race, pawl_ms(1),
                                       pawl_i2c_read(turn ? &chip : &none, bytes, sizeof bytes)));
                PAWL_BLOCK(pawl_sleep(pawl_ms(20)));
                puts(pawl_io_describe(PAWL_BLOCK(pawl_i2c_read(&chip, bytes, 1))));
                PAWL_BLOCK(pawl_sleep(pawl_ms(20)));
            }
            puts("end");
        }
    """
    stick = ["delay: 10ms", "inject-fault: {part-id: chip, fault: stuck, for: 20ms}"]
    assert output(pawl, target, code, [*stick, "delay: 32ms", *stick]) == ["stuck", "stuck"]


def test_the_fastest_spi_leaves_time_for_tasks(pawl):
    code = """
        PAWL_TASK(reader, { pawl_spi_device device; uint8_t bytes[16384]; }) {
            PAWL_AWAIT(pawl_spi_read(&self->device, self->bytes, sizeof self->bytes));
        }
        PAWL_END
        PAWL_TASK(ticker, { pawl_instant start; int count; }) {
            for (; self->count < 50; self->count++) {
                self->start = pawl_now();
                PAWL_AWAIT(pawl_sleep(pawl_us(200)));
                PAWL_ASSERT(pawl_elapsed(self->start).us < 400);
            }
            puts("end");
        }
        PAWL_END
        int main(void) {
            pawl_spi *bus = pawl_spi_controller(18, 19, 16);
            pawl_spawn(ticker, 1);
            pawl_spawn(reader, 1, .device = pawl_spi_device_on(bus, 17, 75000000, 0));
            pawl_run();
        }
    """
    assert output(pawl, "pico2-model", code) == []


# A transfer of 20 bytes starts at each multiple of 20 ms.
I2C_ROUNDS = """
    int main(void) {
        pawl_i2c *bus = pawl_i2c_controller(4, 5, 100000);
        pawl_i2c_limit_stretch(bus, pawl_ms(1));
        pawl_i2c_device chip = pawl_i2c_device_at(bus, 0x48), slow = pawl_i2c_device_at(bus, 0x49);
        static uint8_t bytes[20];
        for (unsigned round = 1; round <= 7; round++) {
            PAWL_BLOCK(pawl_sleep_until((pawl_instant){20000 * round}));
            memset(bytes, round == 6 ? 25 : 40, sizeof bytes);
            const int outcome = round == 1 ? PAWL_BLOCK(pawl_i2c_read(&chip, bytes, 20))
                : PAWL_BLOCK(pawl_i2c_write(round < 6 ? &chip : &slow, bytes, 20));
            puts(round == 1 && bytes[0] && !bytes[7] && bytes[19] ? "garbled" : "");
            puts(pawl_io_describe(outcome));
        }
        puts("end");
    }
"""
SLOW_PART = """
    #include <pawl/part.h>
    static bool hear(pawl_part *part, uint8_t byte) {
        pawl_part_stretch(part, byte == 25 ? 230 : 330);
        return true;
    }
    PAWL_PART({.name = "slow", .bus = PAWL_ON_I2C, .write = hear});
"""


@on_every_target
def test_brief_faults_and_long_stretches_end_alike(pawl, target):
    steps = [
        "delay: 20500us",
        "inject-fault: {part-id: chip, fault: stuck, for: 500us}",
        "delay: 20ms",
        "inject-fault: {part-id: chip, fault: stuck, for: 500us}",
        "delay: 20ms",
        "inject-fault: {part-id: chip, fault: stuck, for: 10us}",
        "delay: 10ms",
        "inject-fault: {part-id: chip, fault: stretch, for: 2700us}",
        "delay: 20ms",
        "inject-fault: {part-id: chip, fault: stretch, for: 3100us}",
    ]
    parts = [
        CHIP.replace("}", f", registers: {[1] * 20}}}"),
        f"slow: {{type: {pawl.write('slow.c', SLOW_PART)}, sda: 4, scl: 5, address: 0x49}}",
    ]
    seen = output(pawl, target, I2C_ROUNDS, steps, parts)
    assert seen == ["garbled", "ok", "stuck", "stuck", "ok", "stuck", "ok", "stuck"]


@on_every_target
def test_the_second_uart_is_late_with_few_bytes_and_counts_a_loss_at_once(pawl, target):
    code = """
        int main(void) {
            pawl_uart *uart = pawl_uart_open(8, 9, 10000);
            pawl_storage *storage = pawl_storage_open();
            static char bytes[64];
            for (unsigned size = 1; size <= 16; size += 15) {
                PAWL_BLOCK(pawl_uart_read(uart, bytes, size));
                printf("%d ", (int)(pawl_now().us / 1000));
            }
            PAWL_BLOCK(pawl_storage_erase(storage, 0));
            PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
            const size_t kept = pawl_uart_try_read(uart, bytes, sizeof bytes);
            printf("%d %d end", (int)kept, (int)pawl_uart_losses(uart));
        }
    """
    send = "write-serial: {{part-id: peer, text: {}}}".format
    steps = ["delay: 1200us", send("a"), "delay: 9ms", send("b" * 56)]
    peer = "peer: {type: serial, tx: 8, rx: 9, baud: 10000}"
    assert output(pawl, target, code, steps, [peer]) == ["5", "26", "32", "1"]


@on_every_target
def test_busy_storage_keeps_only_a_fifo_of_console_input(pawl, target):
    code = """
        static pawl_uart *console;
        static char bytes[4096];
        static void tell_input(unsigned at_ms) {
            PAWL_BLOCK(pawl_sleep_until((pawl_instant){1000 * at_ms}));
            const size_t kept = pawl_uart_try_read(console, bytes, sizeof bytes);
            printf("%d %c ", (int)kept, bytes[kept - 1]);
        }
        int main(void) {
            console = pawl_uart_console();
            pawl_storage *storage = pawl_storage_open();
            PAWL_BLOCK(pawl_storage_erase(storage, 0));
            tell_input(100);
            PAWL_BLOCK(pawl_storage_write(storage, 0, bytes, sizeof bytes));
            tell_input(200);
            for (unsigned page = 0; page < 16; page++) {
                PAWL_BLOCK(pawl_storage_write(storage, 256 * page, bytes, 1));
                PAWL_BLOCK(pawl_sleep(pawl_us(100)));
            }
            tell_input(300);
            puts("end");
        }
    """
    send = f"write-serial: {'a' * 99}z"
    steps = ["delay: 2ms", send, "delay: 99ms", send, "delay: 100ms", send]
    erased, _, written, *rest = output(pawl, target, code, steps)
    assert (erased, rest) == ("32", ["z", "100", "z"])
    assert 46 <= int(written) <= 52


@pytest.mark.parametrize(
    ("deed", "words"),
    [("*(volatile int *)0 = 1;", "has crashed"), ("for (;;) {}", "does not return")],
)
def test_the_machine_names_a_part_that_breaks(pawl, deed, words):
    part = f"""
        #include <pawl/part.h>
        static void start(pawl_part *part) {{ pawl_part_wake_in(part, 10); }}
        static void wake(pawl_part *part) {{ {deed} }}
        PAWL_PART({{.name = "broken", .start = start, .wake = wake}});
    """
    head = f"parts: {{it: {{type: {pawl.write('broken.c', part)}}}}}"
    name = pawl.scenario(pawl.source("int main(void) { pawl_run(); }"), ["delay: 1ms"], head=head)
    assert f"kind `broken` {words}" in pawl.fails(name, "--target", "m33")["message"]


def test_a_pwm_pin_may_be_held_up_while_it_is_connected(pawl):
    code = """
        int main(void) {
            pawl_pwm_set(pawl_pwm_output(14, 1000), 1, 4);
            PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
        }
    """
    steps = ["delay: 20us", "wait-pwm: {pin: 14, duty: 25%}"]
    name = pawl.scenario(pawl.source(code), steps, head="explore: true")
    pawl.passes(name, "--target", "pico2-model")

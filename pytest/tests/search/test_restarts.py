"""Power cuts and resets, after which the firmware starts again."""

import pytest

from exploring import exhausts, explore, finds, outcome, program

M33 = ("--target", "m33")

SAVES = """
    PAWL_TEST_PERSISTENT static volatile struct { uint32_t value, check; } slots[2] = {{1, ~1U}};
    static bool is_good(unsigned slot) { return slots[slot].check == ~slots[slot].value; }
    int main(void)
    {
        pawl_test_power_cut(2);
        PAWL_ASSERT(is_good(0) || is_good(1));
        const unsigned slot = FIXED && is_good(0);
        const uint32_t state = pawl_critical_enter();
        slots[slot].value = 7; /* VALUE */
        slots[slot].check = ~7U; /* CHECK */
        pawl_critical_exit(state);
    }
"""


def test_the_power_fails_between_any_two_stores(pawl):
    firmware = program(pawl, SAVES)
    finding = finds(pawl, firmware, "-DFIXED=0")
    assert finding["interruptions"] == 1
    value, check = (f"firmware.c:{pawl.line_of(firmware, it)}" for it in ("VALUE", "CHECK"))
    wrote = finding["story"].index(f"`main` wrote `slots[0].value` = 7 at {value}")
    assert finding["story"][wrote + 1] == f"the power fails while `main` is at {check}"
    again = finds(pawl, firmware, "-DFIXED=0", "--token", finding["token"], command="replay")
    assert again["story"] == finding["story"]
    exhausts(pawl, firmware, "-DFIXED=1")
    exhausts(pawl, firmware, "-DFIXED=1", "--release")


LIVES = """
    PAWL_TEST_PERSISTENT static volatile unsigned starts = 10;
    static volatile unsigned plain = 3, n;
    static PAWL_THREAD(1024) worker;
    static void tick(void) { n++; }
    static void work(void *unused) { PAWL_BLOCK(pawl_sleep(pawl_ms(5))); n++; }
    int main(void)
    {
        PAWL_ASSERT(++starts <= 10 + MOST);
        PAWL_ASSERT(plain++ == 3 && !n && pawl_now().us == 0);
        PAWL_ASSERT(!(*(volatile unsigned *)0x40000000)++);
        free(malloc(40));
        pawl_test_power_cut(2);
        arm(0, tick, 1, 1);
        pawl_thread_start(&worker, work, NULL, 1);
        pawl_run();
    }
"""


@pytest.mark.parametrize(("most", "expected"), [(3, "exhausted"), (2, "assert")])
def test_all_else_starts_afresh_and_a_restart_adds_no_cuts(pawl, most, expected):
    assert outcome(pawl, program(pawl, LIVES), f"-DMOST={most}", "--stall=0") == expected


def test_a_line_that_was_high_is_low_again(pawl):
    source = """static volatile bool is_raised;
        static void handler(void) { PAWL_ASSERT(is_raised); pawl_test_line(0, false); }
        int main(void)
        {
            pawl_test_power_cut(1);
            arm(0, handler, 1, 0);
            pawl_irq_disable(0);
            is_raised = true;
            pawl_test_line(0, true);
            pawl_irq_enable(0);
            pawl_test_line(0, true);
        }"""
    exhausts(pawl, program(pawl, source))


def test_a_cut_hides_no_deadlock(pawl):
    source = """PAWL_TEST_PERSISTENT static volatile unsigned starts;
        int main(void) { pawl_test_power_cut(1); if (!starts++) pawl_wait_for_interrupt(); }"""
    assert outcome(pawl, program(pawl, source)) == "deadlock"


def test_a_plain_run_cuts_by_its_seed(pawl):
    source = """PAWL_TEST_PERSISTENT static volatile unsigned starts;
        int main(void)
        {
            printf("%u", ++starts);
            pawl_test_power_cut(2);
            for (int i = 0; i < 200; i++) PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
        }"""
    assert pawl.passes(program(pawl, source), *M33)["serial"] == "123"


PRODUCT = """
    #include <pawl_cmsis.h>
    PAWL_TEST_PERSISTENT static unsigned starts;
    PAWL_TASK(console, { pawl_uart *uart; pawl_watchdog *watchdog; char command; })
    {
        for (;;) {
            PAWL_AWAIT(pawl_uart_read(self->uart, &self->command, 1));
            if (self->command == 'r') NVIC_SystemReset();
            if (self->command == 'w') self->watchdog = pawl_watchdog_start(pawl_ms(100));
        }
    }
    PAWL_END
    int main(void)
    {
        printf("start %u%s\\n", ++starts, pawl_watchdog_caused_reset() ? " by watchdog" : "");
        const pawl_output led = pawl_gpio_output(25, false);
        PAWL_BLOCK(pawl_sleep_until((pawl_instant){10000}));
        pawl_gpio_write(led, true);
        pawl_spawn(console, 1, .uart = pawl_uart_console());
        pawl_run();
    }
"""
IS_UP = ["expect-edges: {pin: 25, edges: [{value: 1, after: 10ms}]}"]
RESTARTS = ["expect-pin: {pin: 25, value: 0}", *IS_UP]


def test_a_scenario_resets_and_expects_resets(pawl):
    steps = [*IS_UP, "reset: pin", *RESTARTS, "reset: Power", *RESTARTS]
    steps += ["write-serial: r", "expect-reset: request", *RESTARTS]
    steps += ["write-serial: w", "expect-reset: {by: watchdog, timeout: 101ms}", *RESTARTS]
    steps += ["delay: 1s", "write-serial: r", "expect-reset: any", "wait-serial: start 6"]
    test = pawl.scenario(program(pawl, PRODUCT), steps)
    starts = pawl.passes(test, *M33)["serial"].splitlines()
    assert starts[:5] == ["start 1", "start 2", "start 3", "start 4", "start 5 by watchdog"]
    exhausts(pawl, test, "--on-time")


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (["write-serial: w", "expect-reset: request"], "seen:     a reset by the watchdog"),
        (["expect-reset: {by: any, timeout: 1s}"], "expected: a reset within 1 s"),
        (["write-serial: r", "delay: 1ms"], "the firmware resets the chip"),
        (["write-serial: w", "delay: 1s"], "watchdog"),
    ],
)
def test_any_other_reset_fails(pawl, steps, words):
    assert words in pawl.fails(pawl.scenario(program(pawl, PRODUCT), IS_UP + steps), *M33)["report"]


@pytest.mark.parametrize("reset", [["reset: pin"], ["write-serial: r", "expect-reset: any"]])
def test_what_was_printed_before_a_reset_does_not_count_behind_it(pawl, reset):
    test = pawl.scenario(program(pawl, PRODUCT), ["delay: 1ms", *reset, "wait-serial: start 1"])
    assert '"start 2\\n' in pawl.fails(test, *M33)["seen"]


def test_a_search_moves_a_power_cycle_like_any_stimulus(pawl):
    source = SAVES.replace("pawl_test_power_cut(2);", "").replace(
        "const unsigned slot", "PAWL_BLOCK(pawl_sleep(pawl_ms(5))); const unsigned slot"
    )
    test = pawl.scenario(program(pawl, source), ["delay: 1ms", "reset: power", "delay: 10ms"])
    assert "the power fails while `main` is" in finds(pawl, test, "-DFIXED=0")["report"]
    exhausts(pawl, test, "-DFIXED=1")


def test_a_test_in_c_expects_its_watchdog(pawl):
    source = """int main(void)
        {
            if (!pawl_watchdog_caused_reset()) {
                pawl_test_expect_reset();
                pawl_watchdog_start(pawl_ms(5));
                for (;;) PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
            }
        }"""
    pawl.passes(program(pawl, source), *M33)
    exhausts(pawl, "firmware.c")


@pytest.mark.parametrize("target", ["sim", "qemu", "pico2-model"])
def test_other_targets_refuse(pawl, target):
    firmware = program(pawl, SAVES)
    assert "only the target `m33`" in pawl.refuses(firmware, "-DFIXED=1", "--target", target)
    quiet = program(pawl, "int main(void) { pawl_run(); }")
    for step in ("reset: pin", "expect-reset: any"):
        test = pawl.scenario(quiet, [step])
        assert "only the target `m33`" in pawl.refuses(test, "--target", target)


@pytest.mark.parametrize("place", ["0x30000000", "0x20800000", "&unset"])
def test_no_ram_outlives_the_power(pawl, place):
    source = f"""PAWL_TEST_PERSISTENT static volatile bool has_stored;
        __attribute__((section(".noinit"))) uint32_t unset;
        int main(void)
        {{
            volatile uint32_t *cell = (uint32_t *){place};
            PAWL_ASSERT(*cell != 42);
            *cell = 42;
            has_stored = true;
            pawl_test_power_cut(1);
        }}"""
    assert exhausts(pawl, program(pawl, source), "--memory=0x30000000:4K")["schedules"] > 2


def test_the_first_cuts_may_be_declared_after_a_reset(pawl):
    source = """#include <pawl_cmsis.h>
        PAWL_TEST_PERSISTENT static volatile unsigned starts;
        int main(void)
        {
            PAWL_ASSERT(++starts <= MOST);
            if (starts == 1) { pawl_test_expect_reset(); NVIC_SystemReset(); }
            pawl_test_power_cut(1);
        }"""
    assert outcome(pawl, program(pawl, source), "-DMOST=2") == "assert"
    assert outcome(pawl, "firmware.c", "-DMOST=3") == "exhausted"


def test_a_long_scenario_has_its_power_cut_early_and_late(pawl):
    source = """
        PAWL_TEST_PERSISTENT static volatile unsigned presses;
        PAWL_TEST_PERSISTENT static volatile COUNT saved;
        int main(void)
        {
            PAWL_ASSERT(presses - saved <= 1);
            saved = presses;
            pawl_test_power_cut(1);
            for (const pawl_input button = pawl_gpio_input(16, PAWL_PULL_UP);; saved++) {
                PAWL_BLOCK(pawl_gpio_wait_edge(button, PAWL_FALLING));
                presses++;
            }
        }"""
    steps = ["repeat: {times: 1000, steps: [{delay: 1s}, {press: button}]}"]
    test = pawl.scenario(
        program(pawl, source), steps, head="parts: {button: {type: button, pin: 16}}"
    )
    flags = ["--on-time", "--as-shipped", "--effort=0"]
    assert outcome(pawl, test, "-DCOUNT=uint8_t", *flags) == "assert"
    report = explore(pawl, test, "-DCOUNT=unsigned", *flags)
    assert report["result"] == "bounded"
    assert any("The scenario is long" in bound for bound in report["bounds"])

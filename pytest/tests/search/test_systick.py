"""The machine's SysTick, and its many lines."""

import pytest

from exploring import exhausts, finds, is_bounded, outcome, program

SYSTICK = """
    #define CTRL (*(volatile uint32_t *)0xE000E010)
    #define LOAD (*(volatile uint32_t *)0xE000E014)
    #define VAL (*(volatile uint32_t *)0xE000E018)
    #define CALIB (*(volatile uint32_t *)0xE000E01C)
    enum { ENABLE = 1, TICKINT = 2, COUNTFLAG = 1 << 16 };
    static volatile unsigned ticks;
    void SysTick_Handler(void) { ticks++; }
"""


def ticking(pawl, main, shared=""):
    return program(pawl, f"{SYSTICK}\n{shared}\nint main(void)\n{{\n{main}\n}}\n")


RUNS = {
    "a spin and a sleep end at a tick": """
        LOAD = 99999; CTRL = ENABLE | TICKINT;
        while (ticks < 2) {}
        PAWL_ASSERT(pawl_now().us == 2000 && VAL == 99999);
        pawl_wait_for_interrupt();
        PAWL_ASSERT(pawl_now().us == 3000 && ticks == 3);""",
    "parts of a microsecond add up": """
        LOAD = 249; CTRL = ENABLE | TICKINT;
        pawl_work(pawl_ms(1));
        PAWL_ASSERT(ticks == 400);""",
    "the flag is polled, and clears as it is read": """
        LOAD = 4999; CTRL = ENABLE;
        while (!(CTRL & COUNTFLAG)) {}
        PAWL_ASSERT(pawl_now().us == 50 && !(CTRL & COUNTFLAG) && !ticks);
        pawl_work(pawl_us(120));
        PAWL_ASSERT(VAL == 2999);
        VAL = 7;
        PAWL_ASSERT(VAL == 4999 && !(CTRL & COUNTFLAG));""",
    "it stands while it is disabled, and takes a new period at its next tick": """
        LOAD = 999; CTRL = ENABLE | TICKINT;
        pawl_work(pawl_us(4));
        CTRL = 0;
        pawl_work(pawl_ms(1));
        PAWL_ASSERT(VAL == 599 && CALIB == 0x80000000 + 999999);
        LOAD = 1999; CTRL = ENABLE | TICKINT;
        while (ticks < 2) {}
        PAWL_ASSERT(pawl_now().us == 1030);""",
    "masked ticks merge": """
        LOAD = 999; CTRL = ENABLE | TICKINT;
        const uint32_t state = pawl_critical_enter();
        pawl_work(pawl_us(35));
        pawl_critical_exit(state);
        PAWL_ASSERT(ticks == 1 && VAL == 499);""",
}


@pytest.mark.parametrize("case", RUNS)
def test_systick_counts_virtual_time(pawl, case):
    pawl.passes(ticking(pawl, RUNS[case]), "--target=m33")


@pytest.mark.parametrize("build", [[], ["--release"]])
def test_system_core_clock_is_the_rate(pawl, build):
    main = """LOAD = SystemCoreClock / 1000 - 1; CTRL = ENABLE | TICKINT;
        while (ticks < 3) {}
        return pawl_now().us != 3000;"""
    pawl.passes(ticking(pawl, main, "uint32_t SystemCoreClock = 16000000;"), "--target=m33", *build)


def test_a_tick_comes_in_running_code(pawl):
    main = """LOAD = 99999; CTRL = ENABLE | TICKINT;
        const unsigned seen = ticks;
        PAWL_ASSERT(seen == ticks);"""
    assert (
        "1 ms passes and SysTick ticks while `main`" in finds(pawl, ticking(pawl, main))["report"]
    )
    exhausts(pawl, ticking(pawl, main.replace("99999", "999999")))


def test_time_passes_between_readings_of_the_count(pawl):
    main = "LOAD = 999999; CTRL = ENABLE; const uint32_t seen = VAL; PAWL_ASSERT(seen == VAL);"
    assert outcome(pawl, ticking(pawl, main)) == "assert"


def test_a_masked_tick_ends_no_spin(pawl):
    main = "LOAD = 999; CTRL = ENABLE | TICKINT; pawl_critical_enter(); while (!ticks) {}"
    assert outcome(pawl, ticking(pawl, main)) == "livelock"


def test_firmware_that_ticks_for_ever_is_bounded(pawl):
    main = "LOAD = 99999; CTRL = ENABLE | TICKINT; for (;;) pawl_wait_for_interrupt();"
    assert "SysTick_Handler" in str(is_bounded(pawl, ticking(pawl, main))["handlers"])


def test_the_last_lines_nest_by_their_finest_priorities(pawl):
    source = """
        #define __NVIC_PRIO_BITS 8
        #include <core_cm4.h>
        static volatile bool is_inside;
        static void outer(void) { is_inside = true; is_inside = false; }
        static void inner(void) { PAWL_ASSERT(!is_inside); }
        int main(void)
        {
            pawl_irq_attach(238, outer, 1);
            pawl_irq_attach(239, inner, 1);
            NVIC_SetPriority(238, 0x83);
            NVIC_SetPriority(239, INNER);
            for (int line = 238; line < 240; line++) {
                NVIC_EnableIRQ(line);
                pawl_test_irq(line, 1);
            }
        }"""
    assert outcome(pawl, program(pawl, source), "-DINNER=0x80") == "assert"
    exhausts(pawl, program(pawl, source), "-DINNER=0x82")


@pytest.mark.parametrize(("again", "expected"), [("0", "assert"), ("seen != ticks", "exhausted")])
def test_a_time_made_of_ticks_and_the_count_can_go_back(pawl, again, expected):
    now = f"""static uint32_t now(void)
        {{
            uint32_t seen, count;
            do {{ seen = ticks; count = VAL; }} while ({again});
            return seen * 100000 + 99999 - count;
        }}"""
    main = """LOAD = 99999; CTRL = ENABLE | TICKINT;
        const uint32_t first = now();
        PAWL_ASSERT(now() >= first);"""
    assert outcome(pawl, ticking(pawl, main, now)) == expected

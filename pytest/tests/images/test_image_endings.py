"""How an image ends, and which endings are failures."""

import pytest

from exploring import LITTLE_EFFORT, exhausts, finds, outcome
from imaging import image, in_main

# Each way to end is a case of one image, which a model chooses.
ENDINGS = {
    "return 0": None,
    "semihost(SYS_EXIT, (void *)APPLICATION_EXIT)": None,
    "exit(0)": None,
    "REGISTER(0xE000ED04) = 1 << 28; return 0": None,
    "return 3": "exited with status 3",
    "exit(4)": "exited with status 4",
    "semihost(SYS_EXIT, (void *)0x20023)": "gives the reason 0x20023",
    "semihost(SYS_EXIT_EXTENDED, (uint32_t[]){0x20024, 0})": "gives the reason 0x20024",
    "print((char *)0x70000000)": "invalid pointer",
    "assert(ending < 0)": "assertion failed at 0 ms: ending < 0",
    "abort()": "abort was called",
    "_ZN4core9panicking9panic_fmt17h0123456789abcdefE()": "the firmware panics",
    "Error_Handler()": "`Error_Handler` is called",
    "fatal_error()": "stops for good in `fatal_error`",
    "check_error(0); return 0": None,
    "check_error(1)": "stops for good in `check_error`",
    "inlined_panic()": "stops for good in `inlined_panic`",
    "flash_error(3); return 0": None,
    "give_up()": "`give_up` is called",
    "REGISTER(0x70000010) = 1": "give --memory 0x70000000:4K",
    "REGISTER(0x08000000) = 1": "memory that it may not touch",
    '__asm__("udf")': "a trap or an illegal instruction",
    '__asm__("bkpt 1")': "a trap or an illegal instruction",
    '__asm__("svc 1")': "the SVC is taken, and has no handler of its own",
    "enable_line(5, 0); REGISTER(0xE000E200) = 1 << 5": "line 5 is taken, and has no handler",
    "enable_line(6, 0); REGISTER(0xE000E200) = 1 << 6": "line 6 is taken, and has no handler",
    "enable_line(37, 0x80); REGISTER(0xE000E204) = 1 << 5": "stops for good in a handler",
    '__asm__("msr basepri, %0" : : "r"(0x80)); for (;;)': "stops for good with interrupts masked",
    "recurse(100000)": "stack overflow",
    "REGISTER(0xE000ED14) |= 8; REGISTER(0x20001002) = 1": "an unaligned access",
}


def test_an_image_passes_only_by_a_good_exit(pawl):
    cases = "".join(f"case {n}: {code}; break;\n" for n, code in enumerate(ENDINGS))
    before = """#include <stdlib.h>
        #define LOOPS(name) __attribute__((noipa)) void name(void) { for (;;) {} }
        LOOPS(_ZN4core9panicking9panic_fmt17h0123456789abcdefE)
        LOOPS(Error_Handler)
        __attribute__((noipa)) void fatal_error(void) { for (;;) { REGISTER(0x40000000) ^= 1; } }
        __attribute__((noipa)) void check_error(int code) { if (code) { print("!"); for (;;) {} } }
        static inline void inlined_panic(void) { for (;;) { REGISTER(0x40000004) ^= 2; } }
        static inline void flash_error(int times)
        {
            for (volatile int left = times; left; left--) { REGISTER(0x40000004) ^= 4; }
        }
        static inline void give_up(void) { for (;;) { REGISTER(0x40000000) = 1; } }
        void SysTick_Handler(void) {}
        void PendSV_Handler(void) { __asm__(".rept 40; nop; .endr"); }
        void UART_IRQHandler(void) { print("here"); for (;;) {} }
        int recurse(int n) { volatile int left = n; return left && recurse(left - 1) + left; }
        volatile int some_variable = 1;"""
    body = f"""start_tick(1000);
        const int ending = read_byte() * some_variable;
        switch (ending) {{ {cases} }}
        return 9;"""
    app = in_main(pawl, body, before=before)
    scenarios = [
        pawl.scenario(app, [f"write-serial: [{n}]", "delay: 5ms"], f"{n:02}.yaml")
        for n in range(len(ENDINGS))
    ]
    tests = pawl.report(*scenarios, "--fail-at=Error_Handler", "--fail-at=give_up")["tests"]
    for test, (code, words) in zip(tests, ENDINGS.items(), strict=True):
        report = test["failure"]["report"] if test["result"] != "passed" else None
        assert words in report if words and report else words == report, (code, report)


@pytest.mark.parametrize(("status", "result"), [(0, "passed"), (1, "failed")])
def test_an_exit_that_only_loops_still_tells_its_status(pawl, status, result):
    before = "#include <stdlib.h>\nvoid SysTick_Handler(void) {}\nvoid _fini(void) {}"
    app = in_main(pawl, f"start_tick(100000); exit({status});", before=before, libc="nano")
    assert pawl.report(pawl.scenario(app, ["delay: 5ms"]))["result"] == result


def test_a_thread_that_deals_with_errors_is_no_failure(pawl):
    source = """
        static void error_handler(void) { for (;;) { vTaskDelay(1); } }
        int main(void) { xTaskCreate(error_handler, "errors", 128, 1); vTaskStartScheduler(); }"""
    pawl.passes(pawl.scenario(image(pawl, source, kernel="freertos"), ["delay: 5ms"]))


def test_a_function_that_blinks_for_ever_is_a_failure_though_it_is_named_for_a_read(pawl):
    before = """
        void SysTick_Handler(void) {}
        __attribute__((noinline)) void read_error(void)
        {
            for (;;) { REGISTER(0x40000000) ^= 1; }
        }"""
    app = in_main(pawl, "start_tick(100000); read_error();", before=before)
    assert "`read_error`" in pawl.fails(pawl.scenario(app, ["delay: 5ms"]))["message"]


def test_a_superloop_that_polls_for_errors_is_no_failure(pawl):
    before = """
        static volatile unsigned errors;
        void SysTick_Handler(void) {}
        static void poll_error(void) { if (REGISTER(0x40000000) & 1) { errors++; } }"""
    app = in_main(pawl, "for (start_tick(100000);;) { poll_error(); }", "-Os", before=before)
    pawl.passes(pawl.scenario(app, ["delay: 5ms"]))


@pytest.mark.parametrize("end", ["return 0", 'for (;;) { __asm__("wfi"); }'])
def test_a_check_that_is_only_an_empty_loop_is_seen(pawl, end):
    source = """
        static volatile unsigned count, ticks;
        void SysTick_Handler(void) {}
        void UART_IRQHandler(void) { count++; ticks++; }
        int main(void)
        {
            start_tick(100000);
            enable_line(37, 0);
            while (!RACES && !ticks) {}
            count++;
            while (!ticks) {}
            if (count != 2) { for (;;) {} }
            END;
        }"""
    finding = finds(pawl, image(pawl, source, "-DRACES=1", f"-DEND={end}"), "--irq=37")
    assert finding["kind"] == "assert"
    assert pawl(*finding["replay"].split()[1:]).returncode == 1
    idles = image(pawl, source, "-DRACES=0", "-DEND=for (;;) {}")
    assert outcome(pawl, idles, "--irq=37", LITTLE_EFFORT) in ("exhausted", "bounded")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_macro_s_empty_loop_fails_even_in_every_schedule(pawl, level):
    source = """
        #define CHECK(x) do { if (!(x)) for (;;) {} } while (0)
        void SysTick_Handler(void) {}
        int main(void)
        {
            start_tick(100000);
            CHECK(REGISTER(0x40000000) == WANTED);
            if (REGISTER(0x40000000)) print(""); for (;;) {}
        }"""
    finding = finds(pawl, image(pawl, source, level, "-DWANTED=1"))
    assert "macro's empty loop" in finding["message"]
    exhausts(pawl, image(pawl, source, level, "-DWANTED=0"), "--effort=1")

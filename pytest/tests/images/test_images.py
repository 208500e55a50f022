"""Images from a user's own build: their memory, their cores, and how they end."""

import re
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exploring import LITTLE_EFFORT, exhausts, explore, finds, outcome
from imaging import LOST_UPDATE, at, image, in_main, stripped, tool
from nested_pytest import run_pytest
from support import ROOT, Pawl


@pytest.mark.parametrize(
    ("core", "flash", "ram"),
    [
        ("m0+", 0, 0x20000000),
        ("m3", 0x08000000, 0x10000000),
        ("m4", 0x60000000, 0x1FFFE000),
        ("m33", 0x10000000, 0x38000000),
        ("m3", 0x20000000, 0x20020000),
    ],
)
def test_a_race_is_found_wherever_the_image_lies(pawl, core, flash, ram):
    chip = {"core": core, "flash": flash, "ram": ram}
    racy = image(pawl, LOST_UPDATE, **chip)
    finding = finds(pawl, racy, "--irq", "37:2")
    assert (finding["kind"], finding["line"]) == ("assert", pawl.line_of("app.c", "assert("))
    assert f"`UART_IRQHandler` interrupts `main` at {at(pawl, 'MAIN')}" in finding["story"]
    assert f"  `UART_IRQHandler` wrote `count` = 1 at {at(pawl, 'HANDLER')}" in finding["story"]
    assert not any("start.c" in sentence for sentence in finding["story"])
    report = exhausts(pawl, image(pawl, LOST_UPDATE, "-DFIXED", **chip), "--irq", "37:2")
    assert report["handlers"] == [{"name": "UART_IRQHandler", "ran": True, "preempted": ["main"]}]


def test_dropped_code_at_address_0_misleads_no_report(pawl):
    unused = "".join(f"    waste[{n}] = waste[{n + 1}] * 3;\n" for n in range(150))
    source = f"volatile int waste[160];\nvoid unused(void)\n{{\n{unused}}}\n{LOST_UPDATE}"
    finding = finds(pawl, image(pawl, source, flash=0), "--irq=37")
    assert f"`UART_IRQHandler` interrupts `main` at {at(pawl, 'MAIN')}" in finding["story"]
    assert "in Reset_Handler" in finding["report"]


def test_a_token_holds_its_firings_and_gdb_stops_at_the_interruption(pawl):
    racy = image(pawl, LOST_UPDATE)
    finding = finds(pawl, racy, "--irq=37", "--jobs=2")
    assert (
        finds(pawl, racy, "--token", finding["token"], command="replay")["story"]
        == finding["story"]
    )
    pawl.write(".gdbinit", "define hook-stop\nbacktrace\nend\n")
    run = pawl(*finding["replay"].split()[1:], "--gdb", HOME=str(pawl.folder))
    assert run.returncode == 1
    assert at(pawl, "MAIN") in run.stdout + run.stderr


def test_atomicity_needs_no_assertion_and_no_symbols(pawl):
    racy = image(pawl, LOST_UPDATE, "-DNDEBUG")
    finding = finds(pawl, racy, "--irq=37", "--atomicity")
    main, handler = (pawl.line_of("app.c", it) for it in ("MAIN", "HANDLER"))
    seen = [(it["op"], it["line"]) for it in finding["accesses"]]
    assert seen == [("R", main), ("W", handler), ("W", main)]
    finding = finds(pawl, stripped(pawl, racy), "--irq=37", "--atomicity")
    assert [it["op"] for it in finding["accesses"]] == ["R", "W", "W"]


def without_sections(pawl, name):
    data = bytearray((pawl.folder / name).read_bytes())
    struct.pack_into("<I", data, 32, 0)
    struct.pack_into("<HH", data, 48, 0, 0)
    return pawl.write(name, bytes(data))


@pytest.mark.parametrize("strip", [stripped, without_sections])
def test_a_stripped_image_s_assert_is_seen_though_it_would_loop(pawl, strip):
    ticks_on = "void SysTick_Handler(void) {}\nvoid abort(void) { start_tick(1000); for (;;) {} }"
    racy = strip(pawl, image(pawl, ticks_on + LOST_UPDATE))
    finding = finds(pawl, racy, "--irq=37")
    assert finding["kind"] == "assert"
    assert any("interrupts `main` at 0x0800" in sentence for sentence in finding["story"])
    exhausts(pawl, strip(pawl, image(pawl, LOST_UPDATE, "-DFIXED")), "--irq=37")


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


def test_the_c_library_s_own_start_up_and_console_work(pawl):
    source = pawl.write(
        "own.c",
        """
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) { printf("%s %d\\n", "sum", 2 + 3); return !malloc(5000); }""",
    )
    flags = ["-mthumb", "-mcpu=cortex-m4", "--specs=picolibc.specs", "--oslib=semihost"]
    tool(pawl, "arm-none-eabi-gcc", *flags, "--crt0=hosted", source, "-o", "own.elf")
    report = pawl.report("own.elf")
    assert (report["target"], report["tests"][0]["serial"]) == ("m33", "sum 5\n")
    assert "cannot take an image that is not built with Pawl" in pawl.refuses(
        "own.elf", "--target=qemu"
    )


@pytest.mark.parametrize(
    ("body", "failing"),
    [
        ("static char bytes[8]; char *volatile p = bytes + 1; return *(int *)p;", {"m0+"}),
        ("enable_line(0, 0xFF); return REGISTER(0xE000E400) != 0xFF;", {"m0+"}),
        (
            """static volatile uint32_t word = 0x10;
            volatile uint32_t *bits = (uint32_t *)(0x22000000 + ((uintptr_t)&word & 0xFFFFF) * 32);
            bits[9] = 1; bits[4] = 0;
            REGISTER(0x42000000 + 4 * 32 + 3 * 4) = 1;
            return word != 0x200 || !bits[9] || bits[8] || REGISTER(0x40000004) != 8;""",
            {"m0+", "m33"},
        ),
    ],
    ids=["unaligned", "priority-bits", "bit-bands"],
)
def test_cores_differ(pawl, body, failing):
    app = in_main(pawl, body, core="m0+")
    results = {it: pawl.report(app, "--core", it)["result"] for it in ("m0+", "m3", "m4", "m33")}
    assert {core for core, result in results.items() if result != "passed"} == failing
    assert pawl.report(app)["result"] == "failed"


def test_the_fpu_must_be_switched_on(pawl):
    body = "volatile float half = 0.5F; return half * 4 != 2;"
    pawl.passes(in_main(pawl, body, core="m4"))
    assert pawl.fails(in_main(pawl, body, "-DFORGETS_FPU", core="m4"))["kind"] == "crash"
    assert "which an m0+ cannot run" in pawl.refuses("app.elf", "--core=M0+")


def test_a_chip_s_priority_bits_and_clock_can_be_given(pawl):
    body = """enable_line(0, 0xFF); start_tick(8000); __asm__("wfi");
        return REGISTER(0xE000E400) != 0xE0;"""
    app = in_main(pawl, body, before="void SysTick_Handler(void) {}")
    assert pawl.passes(app, "--priority-bits=3", "--clock-hz=4000000")["time_us"] == 2000


def test_a_bit_band_store_loses_no_update(pawl):
    source = """
        static volatile uint32_t flags;
        void UART_IRQHandler(void) { flags |= 2; }
        int main(void)
        {
            enable_line(37, 0);
            SET;
            while (!(flags & 2)) {}
            return flags != 3;
        }"""
    banded = "REGISTER(0x22000000 + ((uintptr_t)&flags & 0xFFFFF) * 32) = 1"
    exhausts(pawl, image(pawl, source, f"-DSET={banded}"), "--irq=37")
    assert outcome(pawl, image(pawl, source, "-DSET=flags |= 1"), "--irq=37") == "livelock"


def test_a_function_runs_from_ram(pawl):
    before = '__attribute__((section(".data.fast"), noipa)) int twice(int n) { return 2 * n; }'
    app = in_main(pawl, "static volatile int three = 3; return twice(three) != 6;", before=before)
    pawl.passes(app)
    assert "do not strip it" in pawl.refuses(stripped(pawl, app))


def test_a_search_that_tests_nothing_says_how_to_fire(pawl):
    app = image(pawl, LOST_UPDATE)
    assert "have it fire with --irq 37" in explore(pawl, app)["message"]
    fixed = image(pawl, LOST_UPDATE, "-DFIXED")
    assert "it is never enabled" in explore(pawl, fixed, "--irq=5", "--irq=37")["message"]


def test_a_handler_that_finds_no_flag_set_has_tested_nothing(pawl):
    source = LOST_UPDATE.replace(
        "count++; /* H", "if (!REGISTER(0x40004000)) return; count++; /* H"
    )
    message = explore(pawl, image(pawl, source), "--irq=37")["message"]
    assert (
        "tested nothing of line 37: its handler reads 0 from the register at 0x40004000" in message
    )
    model = pawl.write("flag.c", "void pawl_test_setup(void) { *(int *)0x40004000 = 1; }")
    assert outcome(pawl, "app.elf", "--irq=37", "--model", model) == "assert"


# ---- What a scenario says of the chip ----

DRIVER = """
    volatile unsigned received;
    static volatile unsigned last;
    void UART_IRQHandler(void)
    {
        last = REGISTER(0x40004000);
        received++;
    }
    int main(void)
    {
        enable_line(37, 0);
        REGISTER(0x40004004) = 1;
        print("ready\\n");
        while (last != 'b') {
        }
        REGISTER(0x10000000) = received;
        return 0;
    }"""

UART_MODEL = """
    #include <pawl/test.h>

    extern volatile unsigned received;
    static char next = 'a', data;

    PAWL_TEST_EVENTUALLY(received == 2);

    static void arrive(void)
    {
    #ifndef OVERRUNS
        if (data) {
            pawl_test_event(arrive, 1);
            return;
        }
    #endif
        data = next++;
        pawl_test_line(37, true);
    }
    static uint32_t read(uintptr_t address)
    {
        const char taken = data;
        data = 0;
        pawl_test_line(37, false);
        return taken;
    }
    static void write(uintptr_t address, uint32_t value)
    {
        PAWL_ASSERT(value == 1);
        pawl_test_event(arrive, 2);
    }
    void pawl_test_setup(void)
    {
        pawl_test_registers(0x40004000, 8, read, write);
    }"""


@pytest.mark.parametrize("core", ["m0+", "m4"])
def test_models_run_beside_an_image_and_see_its_variables(pawl, core):
    image(pawl, DRIVER, core=core)
    pawl.write("uart.c", UART_MODEL)
    test = pawl.write(
        "uart.yaml",
        """
        firmware: app.elf
        models: uart.c
        memory: {start: 0x10000000, size: 4 KiB}
        explore: true""",
    )
    assert pawl.passes(test)["serial"] == "ready\n"
    finding = finds(pawl, test, "-DOVERRUNS")
    assert (finding["file"], finding["kind"]) == ("uart.c", "assert")
    assert any("the hardware steps in `arrive`" in it for it in finding["story"])
    finding = finds(pawl, "app.elf", "--model=uart.c")
    assert finding["kind"] == "crash"
    assert pawl(*finding["replay"].split()[1:]).returncode == 1


def test_the_manual_s_scenario_and_model_work(pawl):
    page = (ROOT / "docs/images.md").read_text()
    pawl.write("clock.c", re.search(r"```c\n(/\* clock.c.*?)```", page, re.S)[1])
    test = pawl.write("test.yaml", re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    source = """
        volatile unsigned counted;
        __attribute__((noinline)) void Error_Handler(void) { for (;;) {} }
        void TIMER_IRQHandler(void) { counted += STEP; }
        void SysTick_Handler(void) {}
        int main(void)
        {
            REGISTER(0x40023800) |= 1 << 24;
            while (!(REGISTER(0x40023800) & 1 << 25)) {}
            if (REGISTER(0x1000FFFC)) { Error_Handler(); }
            enable_line(5, 0);
            start_tick(100000);
            for (;;) { __asm__("wfi"); }
        }"""
    image(pawl, source, "-DSTEP=1")
    assert outcome(pawl, test, LITTLE_EFFORT) in ("exhausted", "bounded")
    image(pawl, source, "-DSTEP=2")
    assert "counted == 2, eventually" in finds(pawl, test)["message"]


def test_models_are_linked_anew_when_the_image_changes(pawl):
    model = pawl.write("m.c", "extern int wanted;\nvoid pawl_test_setup(void) { wanted = 7; }")
    before = (
        '__attribute__((section(".noinit"))) volatile int wanted;\nvolatile int pad[PAD] = {1};'
    )
    for size in (1, 9):
        app = in_main(pawl, "return wanted != 6 + pad[0];", f"-DPAD={size}", before=before)
        pawl.passes(app, "--model", model)
    assert "pawl_test_setup" in pawl.refuses(app, "--model", pawl.write("none.c", "int unused;"))


def test_an_image_is_reset_by_steps(pawl):
    before = '__attribute__((section(".noinit"))) volatile unsigned starts;'
    body = """print(starts == 7 ? "again\\n" : "first\\n"); starts = 7; enable_line(37, 0);
        for (;;) { __asm__("wfi"); }"""
    app = in_main(pawl, body, before=before + '\nvoid UART_IRQHandler(void) { print("irq\\n"); }')
    steps = ["wait-serial: irq", "reset: pin", "wait-serial: irq", "reset: power"]
    test = pawl.scenario(app, [*steps, "wait-serial: irq"], head="irqs: 37")
    assert pawl.passes(test)["serial"].split() == ["first", "irq", "again", "irq", "first", "irq"]


def test_sources_get_memory_and_firings_too(pawl):
    source = pawl.source("""
        #define CELL (*(volatile unsigned *)0x10000000)
        static void on_line(void) { CELL++; }
        int main(void)
        {
            pawl_irq_attach(3, on_line, 1);
            pawl_irq_enable(3);
            return CELL++ > 2;
        }""")
    assert outcome(pawl, source) == "crash"
    exhausts(pawl, source, "--memory=0x10000000:16", "--irq=3:2")
    assert outcome(pawl, source, "--memory=0x10000000:16", "--irq=3:3") == "assert"
    head = "memory: [{start: 0x10000000, size: 64K}]\nirqs: [{line: 3, times: 2}]"
    pawl.passes(pawl.scenario(source, ["delay: 1ms"], head=head))
    assert "overlaps the flash" in pawl.refuses(source, "--memory=0x1B000000:1K")


def test_the_plugin_takes_images(pawl):
    image(pawl, LOST_UPDATE, name="racy.elf")
    image(pawl, DRIVER)
    pawl.write("uart.c", UART_MODEL)
    pawl.write(
        "test_it.py",
        """
        def test_racy(pawl_explore):
            pawl_explore("racy.elf", irq=["37:2"])

        def test_searched(pawl_explore):
            pawl_explore("app.elf", models="uart.c", memory="0x10000000:4K")

        def test_driven(pawl_start):
            memory = [{"start": 0x10000000, "size": "4K"}]
            pawl_start("app.elf", models="uart.c", memory=memory).wait_serial("ready")
        """,
    )
    tests = {name.partition("[")[0]: it for name, it in run_pytest(pawl).items()}
    assert [it[0] for it in tests.values()] == ["failure", "passed", "passed"], tests
    assert "`UART_IRQHandler` interrupts `main`" in tests["test_racy"][1]


# ---- Bad input ----


@pytest.fixture(scope="module")
def sound(program, environment, tmp_path_factory):
    pawl = Pawl(program, tmp_path_factory.mktemp("sound"), environment)
    return (pawl.folder / image(pawl, LOST_UPDATE, "-DFIXED")).read_bytes()


@pytest.mark.sanitized
@given(share=st.floats(0, 1, exclude_max=True))
def test_an_image_that_is_cut_short_is_refused(pawl, sound, share):
    name = pawl.write("cut.elf", sound[: 4 + int(share * (len(sound) - 4))])
    assert "cut.elf: not a test: the ELF file is cut short" in pawl.refuses(name)


@pytest.mark.sanitized
def test_a_file_that_is_no_such_image_is_refused(pawl, sound):
    pawl.write("plain.c", "void _start(void) { for (;;) {} }")
    gcc = ["arm-none-eabi-gcc", "-nostdlib", "plain.c", "-o"]
    tool(pawl, *gcc, "object.elf", "-c")
    tool(pawl, *gcc, "a9.elf", "-mcpu=cortex-a9")
    tool(pawl, *gcc, "bare.elf", "-mcpu=cortex-m3")
    pawl.write("risc-v.elf", sound[:18] + b"\xf3" + sound[19:])
    pawl.write("text.elf", "no image")
    for name, cause in {
        "object.elf": "no linked image",
        "a9.elf": "built for another core",
        "bare.elf": "has no vector table",
        "risc-v.elf": "not for a little-endian Cortex-M",
        "text.elf": "nor an ELF image",
        str(pawl.program): "no ELF image for a Cortex-M",
    }.items():
        assert cause in explore(pawl, name)["message"]


@pytest.mark.sanitized
@pytest.mark.parametrize(
    ("option", "key", "cause"),
    [
        ("--irq=240", "irqs: 240", "they run from 0 to 239"),
        ("--irq=37:0", "irqs: [{line: 37, times: 0}]", "the times are not from 1"),
        ("--memory=ccm:1", "memory: {start: ccm, size: 1}", "is no start and size"),
        ("--memory=0:33M", "memory: {start: 0, size: 33M}", "is not from 1 to 32M"),
        ("--memory=0xDFFFFFFF:2", "memory: {start: 0xDFFFFFFF, size: 2}", "its own registers"),
        ("--core=m7", "core: m7", "unknown core `m7`"),
        ("--priority-bits=9", "priority-bits: 9", "from 2 to 8"),
        ("--model=none.c", "models: none.c", "there is no C file `none.c`"),
    ],
)
def test_a_bad_declaration_is_refused(pawl, sound, option, key, cause):
    app = pawl.write("app.elf", sound)
    assert cause in pawl.refuses(app, option)
    message = pawl.refuses(pawl.write("test.yaml", f"firmware: {app}\nexplore: true\n{key}"))
    assert "test.yaml:3: " in message
    assert cause in message


def test_parts_are_refused(pawl, sound):
    head = f"firmware: {pawl.write('app.elf', sound)}\nexplore: true"
    name = pawl.write("test.yaml", f"{head}\nparts: {{knob: {{type: analog, pin: 26}}}}")
    assert "parts are wired to Pawl's drivers" in pawl.refuses(name)


def test_a_function_to_fail_at_must_exist(pawl, sound):
    assert "no function `oops`" in pawl.refuses(pawl.write("app.elf", sound), "--fail-at=oops")

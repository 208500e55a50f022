"""Images from a user's own build: their memory, their cores, and their models."""

import re
import struct

import pytest

from exploring import LITTLE_EFFORT, exhausts, explore, finds, outcome
from imaging import LOST_UPDATE, at, image, in_main, stripped, tool
from nested_pytest import run_pytest
from support import ROOT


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

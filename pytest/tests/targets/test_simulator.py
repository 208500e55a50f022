"""What holds on the host alone: exact virtual time, and busy-waits of any length."""

from dataclasses import replace

import pytest

from support import BUTTON_LED, ROOT, files

THREAD_STACK = ROOT / "sim/tests/thread_stack.c"

# Each makes main wait until pin 2 is high.
BUSY_WAITS = {
    "on a pin": "while (!pawl_gpio_read(input)) {}",
    "on a flag": "while (!flag) {}",
    "on a flag, with work": "while (!flag) { pawl_work(pawl_us(10)); }",
    "on a flag, with a timeout": "while (!flag && pawl_now().us < 9000000) {}",
    "asleep": "while (!flag) { pawl_wait_for_interrupt(); }",
}


def waiting_firmware(pawl, wait):
    return pawl.source(f"""
        static volatile bool flag;
        volatile unsigned turns;
        static void handler(void) {{ flag = true; }}
        int main(void)
        {{
            const pawl_input input = pawl_gpio_input(2, PAWL_PULL_DOWN);
            pawl_irq_attach(0, handler, 1);
            pawl_irq_enable(0);
            pawl_gpio_route(input, PAWL_RISING, 0);
            {wait}
            puts("done");
        }}
    """)


@pytest.mark.parametrize("name", files("sim/tests/firmware/*.c"))
def test_firmware(pawl, compiler, name):
    for seed in range(1, 4):
        assert pawl.passes(ROOT / name, "--seed", seed)["serial"] == ""


@pytest.mark.parametrize("wait", BUSY_WAITS.values(), ids=BUSY_WAITS)
def test_a_busy_wait_ends_when_its_stimulus_comes(pawl, compiler, wait):
    steps = ["delay: 1s", "set-pin: {pin: 2, value: 1}", "wait-serial: done"]
    test = pawl.passes(pawl.scenario(waiting_firmware(pawl, wait), steps))
    assert 1_000_000 <= test["time_us"] <= 1_000_010


def test_a_busy_wait_that_counts_ends_soon_after(pawl, compiler):
    firmware = waiting_firmware(pawl, "while (!flag) { turns++; }")
    steps = ["delay: 100ms", "set-pin: {pin: 2, value: 1}", "wait-serial: done"]
    assert 100_000 <= pawl.passes(pawl.scenario(firmware, steps))["time_us"] <= 100_100


def test_handlers_run_while_main_loops_for_good(pawl, compiler):
    firmware = waiting_firmware(pawl, "for (;;) {}")
    steps = ["delay: 1h", "set-pin: {pin: 2, value: 1}", "delay: 1h"]
    run = pawl("run", "--timeline", pawl.scenario(firmware, steps))
    assert run.returncode == 0
    assert "3600000.000 ms  irq     line 0" in run.stdout


def test_printing_counts_towards_the_work_limit(pawl):
    firmware = pawl.source('int main(void) { for (;;) { puts("again"); } }')
    (test,) = pawl.report(pawl.scenario(firmware, ["wait-serial: done"]), "--work-limit", 3)[
        "tests"
    ]
    assert test["result"] == "failed"
    assert test["serial_bytes"] < 200_000


def test_a_virtual_day_counts_every_press(pawl):
    press = "set-pin: {pin: 16, value: 0}, delay: 20ms, set-pin: {pin: 16, value: 1}, delay: 980ms"
    steps = [f"repeat: {{times: 86400, steps: [{press}]}}", 'wait-serial: "count 86400\\n"']
    test = pawl.passes(pawl.scenario(BUTTON_LED, steps))
    assert test["time_us"] == 86_400 * 10**6
    assert test["serial"].endswith("count 86399\ncount 86400\n")


def test_firmware_has_the_targets_char_and_enums(pawl, compiler):
    firmware = pawl.source("""
        int main(void) { printf("%d %zu", (char)200, sizeof(enum { ONLY })); }
    """)
    assert pawl.passes(firmware)["serial"] == "200 1"


def test_firmware_may_have_its_own_read_and_write(pawl):
    code = """
        int read(void) { return 1; }
        int write(int value) { return value; }
        int main(void) { printf("got %d", write(read())); }"""
    assert pawl.passes(pawl.source(code))["serial"] == "got 1"


def test_the_chip_has_the_same_types(pawl):
    pawl.passes(ROOT / "sim/tests/firmware/chip_types.c", "--target", "qemu")
    assert "caveats" not in pawl.passes(ROOT / "sim/tests/firmware/chip_types.c")


@pytest.mark.parametrize("use", ["one_array", "variable_array", "recursion"])
def test_a_thread_fails_if_its_locals_exceed_its_stack(pawl, compiler, use):
    if (
        "address"
        in (pawl.program.parent / "targets.ini").read_text().split("[sim]")[1].split("[")[0]
    ):
        pytest.skip("under ASan a frame's size says nothing")
    failure = pawl.fails(THREAD_STACK, f"-DUSE={use}", "-DLOCALS=1536")
    assert "in thread run: stack overflow" in failure["message"]
    assert failure["file"].endswith("thread_stack.c")


@pytest.mark.parametrize(
    "use", ["one_array", "recursion", "arrays_in_turn", "interrupted", "printing"]
)
def test_a_thread_that_fits_the_chip_passes(pawl, use):
    words = [THREAD_STACK, f"-DUSE={use}", "-DLOCALS=672"]
    pawl.passes(*words, "--target", "qemu")
    pawl.passes(*words)
    pawl.passes(*words, CC="clang")


@pytest.mark.parametrize("options", [[], ["--sanitize"]])
def test_registers_stay_apart_from_stacks_and_libraries(pawl, options):
    firmware = pawl.source("""
        #include <locale.h>
        static PAWL_THREAD(512) threads[700];
        static void nothing(void *unused) { (void)unused; }
        int main(void)
        {
            for (int i = 0; i < 700; i++) {
                pawl_thread_start(&threads[i], nothing, NULL, 1);
                const uintptr_t stack = (uintptr_t)threads[i].thread.stack.memory;
                PAWL_ASSERT(stack < 0xD0000000 || stack >= 0xE0100000);
            }
            for (uintptr_t offset = 0; offset < 0x10100000; offset += 0x800000) {
                PAWL_ASSERT((*(volatile uint32_t *)(0xD0000000 + offset))++ == 0);
                PAWL_ASSERT((*(volatile uint32_t *)(0x40000000 + offset))++ == 0);
            }
            const uintptr_t library = (uintptr_t)localeconv();
            PAWL_ASSERT(library >= 0xE0100000);
            pawl_run();
        }""")
    roomy = pawl.script("roomy", f'ulimit -s 500000 && exec "{pawl.program}" "$@"')
    replace(pawl, program=roomy).passes(firmware, *options)


@pytest.mark.parametrize("option", ["--timeline", "--trace=run.json"])
def test_watching_a_wait_does_not_make_it_work(pawl, compiler, option):
    firmware = pawl.source("""
        static volatile bool never;
        PAWL_TASK(poller, { pawl_input button; })
        {
            while (!pawl_gpio_read(self->button)) {
                if (never) {
                    char unset[300];
                    puts(fgets(unset, sizeof unset, stdin));
                }
                PAWL_AWAIT(pawl_yield());
            }
        }
        PAWL_END
        int main(void)
        {
            pawl_spawn(poller, 1, .button = pawl_gpio_input(3, PAWL_PULL_DOWN));
            pawl_run();
        }""")
    run = pawl("run", pawl.scenario(firmware, ["delay: 10ms"]), option)
    assert run.returncode == 0
    told = run.stdout + "".join(path.read_text() for path in pawl.folder.glob("run.json"))
    assert 0 < told.count("poller") < 5000

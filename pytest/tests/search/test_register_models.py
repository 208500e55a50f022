"""Registers and lines that a test models, and registers that nothing does."""

import pytest

from exploring import exhausts, finds, outcome, program

M33 = ("--target", "m33")

CLEARS_BY_ONES = """
    #define PENDING (*(volatile uint32_t *)0x40010414)
    static volatile unsigned served, latched;
    static uint32_t pending;
    static uint32_t on_read(uintptr_t address) { return pending; }
    static void follow(void) { pawl_test_line(0, pending & 1); pawl_test_line(1, pending & 2); }
    static void on_write(uintptr_t address, uint32_t value) { pending &= ~value; follow(); }
    static void first_rises(void) { pending |= 1; latched++; follow(); }
    static void second_rises(void) { pending |= 2; latched++; follow(); }
    static void first(void) { PENDING ACKNOWLEDGE 1; /* HERE */ served++; }
    static void second(void) { if (PENDING & 2) { PENDING = 2; served++; } }
    int main(void)
    {
        pawl_test_registers((uintptr_t)&PENDING, 4, on_read, on_write);
        arm(0, first, 1, 0);
        arm(1, second, 1, 0);
        pawl_test_event(first_rises, 1);
        pawl_test_event(second_rises, 1);
        while (latched < 2) {}
        PAWL_ASSERT(served == 2);
    }
"""


def test_a_register_reacts_to_the_very_access(pawl):
    firmware = program(pawl, CLEARS_BY_ONES)
    exhausts(pawl, firmware, "-DACKNOWLEDGE==")
    finding = finds(pawl, firmware, "-DACKNOWLEDGE=|=")
    story = "\n".join(finding["story"])
    line = pawl.line_of(firmware, "HERE")
    assert f"`first` wrote the register (0x40010414) = 3 at firmware.c:{line}" in story
    assert "on_read" not in story
    replayed = finds(
        pawl, firmware, "-DACKNOWLEDGE=|=", "--token", finding["token"], command="replay"
    )
    assert replayed["story"] == finding["story"]


LOGGED = """
    #define AT(type, offset) (*(volatile type *)(BASE + offset))
    static uint32_t ram[4];
    static uintptr_t addresses[8];
    static uint32_t values[8];
    static volatile unsigned reads, writes;
    static uint32_t on_read(uintptr_t address) { reads++; return 0x11223340 + (address - BASE); }
    static void on_write(uintptr_t address, uint32_t value)
    {
        addresses[writes] = address - BASE;
        values[writes++] = value;
    }
    static bool wrote(unsigned i, unsigned offset, uint32_t value)
    {
        __asm__ volatile("" ::: "memory");
        return addresses[i] == offset && values[i] == value;
    }
    int main(void)
    {
        pawl_test_registers(BASE, 12, on_read, on_write);
        PAWL_ASSERT(AT(uint32_t, 4) == 0x11223344 && AT(uint8_t, 1) == 0x41);
        PAWL_ASSERT(AT(uint16_t, 2) == 0x3342 && AT(uint64_t, 0) == 0x1122334411223340);
        PAWL_ASSERT(reads == 5 && AT(uint32_t, 12) == 0);
        AT(int8_t, 3) = -1;
        AT(uint64_t, 0) = 0x200000001;
        PAWL_ASSERT(wrote(0, 3, 0xFF) && wrote(1, 0, 1) && wrote(2, 4, 2));
        __atomic_fetch_or(&AT(uint32_t, 8), 0x80, __ATOMIC_RELAXED);
        PAWL_ASSERT(reads == 6 && writes == 4 && wrote(3, 8, 0x112233C8));
        pawl_test_registers(BASE, 12, NULL, NULL);
        AT(uint32_t, 0) = 7;
        PAWL_ASSERT(AT(uint32_t, 0) == 7 && writes == 4);
    }
"""


@pytest.mark.parametrize("base", ["0x50000000", "((uintptr_t)ram)"])
def test_each_access_is_one_call(pawl, base):
    firmware = program(pawl, LOGGED)
    pawl.passes(firmware, f"-DBASE={base}", *M33)
    exhausts(pawl, firmware, f"-DBASE={base}")


def test_a_models_variables_tell_states_apart(pawl):
    source = """
        static unsigned depth;
        static uint32_t on_read(uintptr_t address) { return depth ? depth-- : 0; }
        static void fills(void) { depth++; }
        int main(void)
        {
            pawl_test_registers(0x40000000, 4, on_read, NULL);
            pawl_test_event(fills, 3);
            for (int i = 0; i < 3; i++) PAWL_ASSERT(*(volatile uint32_t *)0x40000000 < MOST);
        }"""
    assert outcome(pawl, program(pawl, source), "-DMOST=3") == "assert"
    assert outcome(pawl, "firmware.c", "-DMOST=4") == "exhausted"


@pytest.mark.parametrize(("drops_at", "expected"), [(3, "exhausted"), (0, "livelock")])
def test_a_high_line_pends_again(pawl, drops_at, expected):
    source = """
        static volatile uint8_t runs;
        static void handler(void) { pawl_test_line(2, !DROPS_AT || ++runs != DROPS_AT); }
        int main(void)
        {
            arm(2, handler, 1, 0);
            pawl_test_line(2, true);
            PAWL_ASSERT(runs == 3);
        }"""
    assert outcome(pawl, program(pawl, source), f"-DDROPS_AT={drops_at}") == expected


@pytest.mark.parametrize("target", ["sim", "qemu"])
@pytest.mark.parametrize(
    "call", ["pawl_test_registers(0x40000000, 4, NULL, NULL)", "pawl_test_line(0, true)"]
)
def test_other_targets_refuse(pawl, target, call):
    firmware = program(pawl, f"int main(void) {{ {call}; }}")
    assert "`m33`" in pawl.refuses(firmware, "--target", target)


def test_a_searched_scenario_is_played_where_it_can_be(pawl):
    program(pawl, CLEARS_BY_ONES)
    pawl.write("test.yaml", "firmware: firmware.c\ndefines: ACKNOWLEDGE==\nexplore: true")
    assert "played on `m33`" in " ".join(pawl.passes("test.yaml")["caveats"])
    assert "`m33`" in pawl.refuses("test.yaml", "--target", "sim")
    exhausts(pawl, "test.yaml")


POLLS = """
    #define STATUS (*(volatile uint32_t *)0x40023800)
    #define OTHER (*(volatile uint32_t *)0x40023804)
    int main(void)
    {
        OTHER |= 1;
        unsigned tries = 100;
        while (!(STATUS & 2) && GOES_ON) {}
        PAWL_ASSERT(tries > 0);
    }
"""


@pytest.mark.parametrize("target", ["sim", "m33"])
def test_a_loop_names_the_register_that_nothing_models(pawl, target):
    failure = pawl.fails(program(pawl, POLLS), "-DGOES_ON=1", "--target", target)
    assert (failure["kind"], failure["line"]) == ("livelock", pawl.line_of("firmware.c", "while"))
    assert "register at 0x40023800, which nothing models" in failure["message"]


@pytest.mark.parametrize("goes_on", ["1", "--tries"])
def test_a_search_names_it_even_if_the_driver_gives_up(pawl, goes_on):
    report = finds(pawl, program(pawl, POLLS), f"-DGOES_ON={goes_on}")["report"]
    assert report.count("register at 0x40023800, which nothing models") == 1


def test_a_failed_step_names_it(pawl):
    test = pawl.scenario(program(pawl, POLLS), ["wait-serial: up"])
    assert "0x40023800" in pawl.fails(test, "-DGOES_ON=1", *M33)["report"]


def test_a_register_that_hardware_has_set_is_not_blamed(pawl):
    source = POLLS.replace("OTHER |= 1", "pawl_test_event(locks, 1)").replace("> 0", "== 0")
    source = source.replace("int main", "static void locks(void) { STATUS = 2; }\nint main")
    assert "nothing models" not in finds(pawl, program(pawl, source), "-DGOES_ON=1")["report"]

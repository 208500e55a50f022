"""Firmware that keeps time by the core's own counters."""

import pytest

from exploring import LITTLE_EFFORT, explore, finds, is_bounded, outcome
from imaging import image

TICKING = """
    static volatile uint32_t ms;
    void SysTick_Handler(void) { ms++; }
    """

CLOCKS = {
    "systick": """
        static uint32_t micros(void)
        {
            uint32_t before, count, is_due;
            do {
                before = ms;
                count = REGISTER(0xE000E018);
                is_due = REGISTER(0xE000ED04) >> 26 & 1;
            } while (before != ms || is_due);
            return before * 1000 + (99999 - count) / 100;
        }""",
    "cycles": "static uint32_t micros(void) { return REGISTER(0xE0001004) / 100; }",
}

COUNT_CYCLES = "REGISTER(0xE000EDFC) |= TRACES << 24; REGISTER(0xE0001000) |= 1;"


@pytest.mark.parametrize("clock", CLOCKS)
def test_code_behind_a_delay_that_polls_a_counter_is_searched(pawl, clock):
    source = f"""{TICKING}{CLOCKS[clock]}
        int main(void)
        {{
            {COUNT_CYCLES}
            start_tick(100000);
            for (const uint32_t start = micros(); micros() - start < 2500;) {{}}
            assert(ms >= 2 && RIGHT);
        }}"""
    assert outcome(pawl, image(pawl, source, "-DTRACES=1", "-DRIGHT=0"), LITTLE_EFFORT) == "assert"
    app = image(pawl, source, "-DTRACES=1", "-DRIGHT=1")
    assert pawl.passes(app)["time_us"] == 2500
    assert outcome(pawl, app, "--effort=2") == "exhausted"


def test_a_firing_comes_early_and_late_in_such_a_delay_but_not_in_each_turn(pawl):
    source = f"""{CLOCKS["cycles"]}
        static volatile uint32_t came_at;
        void UART_IRQHandler(void) {{ came_at = micros(); }}
        int main(void)
        {{
            {COUNT_CYCLES}
            enable_line(37, 0);
            while (micros() < 1000) {{}}
            mask();
            assert(came_at < BAD || came_at >= 2 * BAD);
        }}"""
    for bad in (2, 400):
        assert (
            outcome(pawl, image(pawl, source, "-DTRACES=1", f"-DBAD={bad}"), "--irq=37") == "assert"
        )
    report = explore(pawl, image(pawl, source, "-DTRACES=1", "-DBAD=2000"), "--irq=37")
    assert report["result"] == "exhausted"
    assert report["schedules"] < 1000


@pytest.mark.parametrize("register", ["0xE0001004", "0x40000024"], ids=["no-trace", "timer"])
def test_a_wait_on_a_register_that_stands_still_is_no_pass_beside_a_tick(pawl, register):
    source = f"""{TICKING}
        int main(void)
        {{
            {COUNT_CYCLES}
            start_tick(100000);
            const uint32_t start = REGISTER({register});
            while (REGISTER({register}) - start < 9) {{}}
            assert(0);
        }}"""
    report = explore(pawl, image(pawl, source, "-DTRACES=0"), LITTLE_EFFORT)
    assert f"the register at {register.lower()}" in report["findings"][0]["report"]


def test_a_counter_of_16_bits_wraps(pawl):
    source = f"""{TICKING}
        int main(void)
        {{
            start_tick(100000);
            for (;;) {{
                const uint32_t first = ms;
                const COUNT deadline = first + 10;
                while ((COUNT)ms < deadline) {{ __asm__("wfi"); }}
                assert(ms - first >= 10);
            }}
        }}"""
    finding = finds(pawl, image(pawl, source, "-DCOUNT=uint16_t"), "--preemptions=0", "--effort=60")
    assert "at 1 min 5.53 s" in finding["message"]


def test_a_race_is_found_in_a_job_that_first_runs_after_a_minute(pawl):
    source = f"""{TICKING}
        static volatile unsigned pulses, counted;
        void UART_IRQHandler(void) {{ pulses++; counted++; }}
        int main(void)
        {{
            start_tick(100000);
            enable_line(37, 0);
            for (unsigned last = 0, total = 0;; ) {{
                __asm__("wfi");
                if (ms - last >= 60000) {{
                    last += 60000;
                    total += pulses;
                    pulses = 0;
                    mask();
                    assert(total + pulses == counted);
                    unmask();
                }}
            }}
        }}"""
    finding = finds(pawl, image(pawl, source), "--irq=37", "--effort=60")
    assert "at 1 min" in finding["message"]
    assert pawl(*finding["replay"].split()[1:]).returncode == 1


@pytest.mark.parametrize(
    ("has_come", "result"), [("ms >= first + 10", "assert"), ("ms - first >= 10", "bounded")]
)
def test_a_counter_of_32_bits_wraps(pawl, has_come, result):
    source = f"""{TICKING}
        int main(void)
        {{
            start_tick(100000);
            for (;;) {{
                const uint32_t first = ms;
                while (!({has_come})) {{ __asm__("wfi"); }}
                assert(ms - first >= 10);
            }}
        }}"""
    search = (image(pawl, source), "--effort=1")
    if result == "assert":
        finding = finds(pawl, *search)
        assert "after 49 days" in finding["report"]
        assert pawl(*finding["replay"].split()[1:]).returncode == 1
        search += ("--uptime=24h",)
    is_bounded(pawl, *search)


@pytest.mark.parametrize(
    ("tick", "reading"),
    [("wide++", "wide"), ("high += !++low", "(now = low, now | (uint64_t)high << 32)")],
    ids=["one variable", "two"],
)
def test_a_counter_of_64_bits_tears_where_it_carries(pawl, tick, reading):
    source = f"""
        static volatile uint64_t wide;
        static volatile uint32_t low, high;
        void SysTick_Handler(void) {{ {tick}; }}
        static uint64_t millis(void)
        {{
            uint64_t now, again;
            do {{
                again = {reading};
            }} while (RETRIES && again != ({reading}));
            return again;
        }}
        int main(void)
        {{
            start_tick(100000);
            for (uint64_t last = millis(), now;; last = now) {{
                __asm__("wfi");
                now = millis();
                assert(now - last < 100);
            }}
        }}"""
    finding = finds(pawl, image(pawl, source, "-DRETRIES=0", core="m0+"), "--effort=1")
    assert "after 49 days" in finding["report"]
    assert pawl(*finding["replay"].split()[1:]).returncode == 1
    is_bounded(pawl, image(pawl, source, "-DRETRIES=1", core="m0+"), "--effort=1")


@pytest.mark.parametrize(
    ("cycles", "rise", "words", "uptime"),
    [(10**6, 10, "49 days", "500h"), (10**4, 1, "4 days", "50h"), (10**6, 1, "497 days", "5000h")],
)
def test_a_counter_wraps_as_soon_as_its_rate_says(pawl, cycles, rise, words, uptime):
    source = f"""{TICKING.replace("ms++", f"ms += {rise}")}
        int main(void)
        {{
            start_tick({cycles});
            for (;;) {{
                const uint32_t first = ms;
                while (ms < first + 20) {{ __asm__("wfi"); }}
                assert(ms - first >= 20);
            }}
        }}"""
    search = (image(pawl, source), "--effort=1")
    assert f"count of ticks wraps, as it does after {words}" in finds(pawl, *search)["report"]
    is_bounded(pawl, *search, f"--uptime={uptime}")


@pytest.mark.parametrize(
    ("is_soon", "result"), [("ms - last <= 1510", "exhausted"), ("ms > last", "assert")]
)
def test_a_count_that_divides_the_tick_is_no_clock(pawl, is_soon, result):
    source = f"""
        static volatile uint32_t ms, divider, is_due;
        void SysTick_Handler(void) {{ ms++; if (++divider == 1500) {{ divider = 0; is_due = 1; }} }}
        int main(void)
        {{
            start_tick(100000);
            for (uint32_t last = ms;; last = ms) {{
                for (is_due = 0; !is_due;) {{ __asm__("wfi"); }}
                assert({is_soon});
            }}
        }}"""
    test = pawl.scenario(image(pawl, source), ["delay: 6s"])
    report = explore(pawl, test, "--preemptions=0", LITTLE_EFFORT)
    assert (report["findings"] or [{"kind": report["result"]}])[0]["kind"] == result
    for finding in report["findings"]:
        assert pawl(*finding["replay"].split()[1:]).returncode == 1


def test_an_image_has_no_clock_to_start_late(pawl):
    app = image(pawl, "int main(void) {}")
    assert "`start-time`" in pawl.refuses(pawl.scenario(app, ["delay: 1ms"], head="start-time: 1h"))


def test_a_long_timeout_that_a_firing_starts_runs_out(pawl):
    source = f"""{TICKING}
        static volatile uint32_t pressed_at, is_pressed;
        void UART_IRQHandler(void) {{ pressed_at = ms; is_pressed = 1; }}
        int main(void)
        {{
            start_tick(100000);
            enable_line(37, 0);
            for (;;) {{
                __asm__("wfi");
                assert(!is_pressed || ms - pressed_at < 60000);
            }}
        }}"""
    finding = finds(pawl, image(pawl, source), "--irq=37", "--preemptions=0", "--effort=30")
    assert "at 1 min" in finding["message"]

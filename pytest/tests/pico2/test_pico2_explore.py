"""`pawl explore --target pico2-model` searches the image that ships, on the real drivers."""

import pytest

from exploring import duel, exhausts, finds, program
from support import ROOT

MODEL = "--target=pico2-model"
HAL = ROOT / "hal_rp2350"

STEPS = {
    "alarm": ["delay: 1ms"],
    "edge": ["delay: 90us", "set-pin: {pin: 16, value: 0}"],
    "byte": ["delay: 90us", "write-serial: x"],
}

# Each is a slip of a few instructions in masked code, which only one moment can show.
SLIPS = {
    "alarm": ("timer.c", "pawl_port_now().us >= time_us", "false"),
    "edge": ("gpio.c", "raised[word] = wanted & ~before;", "raised[word] = wanted;"),
    "byte": (
        "uart.c",
        "    driver.is_awaited[direction] = true;\n    review(direction);",
        "    const bool was_ready = is_ready(direction);\n"
        "    driver.is_awaited[direction] = true;\n"
        "    if (was_ready) { review(direction); return; }\n"
        "    CONSOLE->acknowledge = UART_ON_INPUT;\n"
        "    pawl_nvic_write(PAWL_NVIC_UNPEND, IRQ_UART0 + CONSOLE_UART);",
    ),
}


def awaiting(pawl, event, *drivers):
    """The arguments for a search. A driver among the firmware's files replaces the library's."""
    sources = ", ".join(map(str, [HAL / "tests/awaits.c", *drivers]))
    steps = "".join(f"  - {step}\n" for step in [*STEPS[event], "wait-serial: '!'"])
    scenario = pawl.write("awaits.yaml", f"firmware: [{sources}]\nsteps:\n{steps}")
    folders = [f"-I{HAL / 'src'}", f"-I{HAL / 'alone'}"]
    return [MODEL, "--stall=1ms", f"-DTRIAL=await_{event}", *folders, scenario]


@pytest.mark.parametrize("event", STEPS)
def test_the_driver_holds_wherever_the_event_lands(pawl, event):
    assert exhausts(pawl, *awaiting(pawl, event))["schedules"] > 10


@pytest.mark.parametrize("event", SLIPS)
def test_a_slip_in_the_driver_passes_a_run_and_is_found(pawl, event):
    name, right, wrong = SLIPS[event]
    source = (HAL / "src" / name).read_text()
    assert source.count(right) == 1
    arguments = awaiting(pawl, event, pawl.write(name, source.replace(right, wrong)))
    pawl.passes(MODEL, *arguments[2:])
    assert "us passes" in "".join(finds(pawl, *arguments)["story"])


@pytest.mark.parametrize("build", [[], ["--release"]])
def test_a_firing_is_found_and_its_token_repeats(pawl, build):
    main = "count++; /* here */\nwhile (!done) {}\nPAWL_ASSERT(count == 2);"
    source = duel(pawl, "static volatile int count, done;", "count++; done = 1;", main)
    finding = finds(pawl, MODEL, *build, source)
    assert f"`main` at {source}:{pawl.line_of(source, 'here')}" in "".join(finding["story"])
    assert finds(pawl, source, "--token", finding["token"], command="replay") == finding


def test_no_stall_lasts_until_an_alarm_that_was_set_too_late_wraps(pawl):
    exhausts(pawl, MODEL, ROOT / "core/tests/firmware/work.c")


def test_a_bare_wfi_can_sleep_through_its_interrupt(pawl):
    source = duel(pawl, "static volatile bool f;", "f = true;", 'while (!f) { __asm__("wfi"); }')
    assert finds(pawl, MODEL, source)["kind"] == "deadlock"


def test_dma_races_with_the_code_that_does_not_await_it(pawl):
    source = program(
        pawl,
        """
        #include <pawl_rp2350.h>
        static volatile char from[4] = "new", to[4];
        PAWL_TASK(copier, {})
        {
            PAWL_AWAIT(pawl_dma_copy(pawl_dma_channel(0), (char *)to, (char *)from, 4));
        }
        PAWL_END
        PAWL_TASK(reader, {})
        {
            const char first = to[0];
            PAWL_ASSERT(!RACES || first == to[0]);
        }
        PAWL_END
        int main(void) { pawl_spawn(copier, 2); pawl_spawn(reader, 1); pawl_run(); }""",
    )
    pawl.passes(MODEL, source, "-DRACES=0")
    exhausts(pawl, MODEL, source, "-DRACES=0")
    assert finds(pawl, MODEL, source, "-DRACES=1")["kind"] == "assert"

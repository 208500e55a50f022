"""`pawl explore --target pico2-model` lands hardware's events on the real drivers' instructions."""

import pytest

from exploring import exhausts, finds
from support import ROOT
from test_explore_qemu import counter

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
        "    CONSOLE->acknowledge = ON_INPUT;\n"
        "    pawl_nvic_write(PAWL_NVIC_UNPEND, IRQ_UART0 + CONSOLE_UART);",
    ),
}


def awaiting(pawl, event, *drivers):
    """The arguments for a search. A driver among the firmware's files replaces the library's."""
    sources = ", ".join(map(str, [HAL / "tests/awaits.c", *drivers]))
    steps = "".join(f"  - {step}\n" for step in [*STEPS[event], "wait-serial: '!'"])
    scenario = pawl.write("awaits.yaml", f"firmware: [{sources}]\nsteps:\n{steps}")
    folders = [f"-I{HAL / 'src'}", f"-I{HAL / 'harness'}"]
    return [MODEL, "--interruptions=1", "--time=100s", f"-DTRIAL=await_{event}", *folders, scenario]


@pytest.mark.parametrize("event", STEPS)
def test_the_driver_holds_wherever_the_event_lands(pawl, event):
    assert exhausts(pawl, *awaiting(pawl, event))["schedules"] > 50


@pytest.mark.parametrize("event", SLIPS)
def test_a_slip_in_the_driver_passes_a_run_and_is_found(pawl, event):
    name, right, wrong = SLIPS[event]
    source = (HAL / "src" / name).read_text()
    assert source.count(right) == 1
    arguments = awaiting(pawl, event, pawl.write(name, source.replace(right, wrong)))
    pawl.passes(MODEL, *arguments[3:])
    (landing,) = finds(pawl, *arguments)["story"]
    assert ("alarm rang" if event == "alarm" else "stimulus came") in landing


def test_a_firing_is_found_and_its_token_repeats(pawl):
    source = counter(pawl, "count++; /* here */")
    finding = finds(pawl, MODEL, source)
    assert f"pended in `main` at {source}:{pawl.line_of(source, 'here')}" in finding["story"][0]
    assert finds(pawl, source, "--token", finding["token"], command="replay") == finding

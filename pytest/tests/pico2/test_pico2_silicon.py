"""Where the chip is less kind than it looks. The model must fail a driver that forgets so."""

import subprocess

import pytest

from devices import HARNESS, MODEL, TESTS, alone
from pico2_desk import model_of
from support import BUTTON_LED, ROOT, TIMEOUT_SECONDS

HAL = ROOT / "hal_rp2350"


def slip(pawl, driver, right, wrong=""):
    """Arguments that replace one of the library's drivers with a copy that has a slip."""
    source = (HAL / "src" / driver).read_text()
    assert source.count(right) == 1
    copy = pawl.write(driver, source.replace(right, wrong))
    return [copy, f"-I{HAL / 'src'}", f"-I{HAL / 'alone'}"]


def test_a_read_waits_for_the_input_to_follow_the_pad(pawl):
    source = pawl.write(
        "settles.c",
        """
        #include <pawl/pawl.h>
        #include <stdio.h>
        int main(void)
        {
            const bool strap = pawl_gpio_read(pawl_gpio_input(16, PAWL_PULL_UP));
            const pawl_output output = pawl_gpio_output(25, false);
            pawl_gpio_write(output, true);
            const bool written = pawl_gpio_read(output);
            pawl_gpio_toggle(output);
            printf("%d%d%d", strap, written, pawl_gpio_read(output));
        }
        """,
    )
    assert alone(pawl, source, "--release").stdout == b"110"
    hasty = slip(pawl, "gpio.c", "pawl_spin_cycles(INPUT_LAG_CYCLES);\n    return", "return")
    assert alone(pawl, source, "--release", *hasty).stdout == b"101"


def test_a_pad_outlives_its_reset_unisolated(pawl):
    """The link has used GPIO1, and the harness resets the pads before the firmware starts."""
    source = pawl.source("""
        int main(void)
        {
            printf("%lx;", (unsigned long)*(volatile uint32_t *)0x40038008);
            pawl_wait_for_interrupt();
        }
    """)
    steps = ["wait-serial: 16;", "set-pin: {pin: 1, value: 1}", "expect-pin: {pin: 1, value: 1}"]
    assert pawl.passes(*HARNESS, pawl.scenario(source, steps))["serial"] == "16;"


def test_the_roms_reboot_needs_syscfg(pawl):
    alone(pawl, BUTTON_LED, *slip(pawl, "boot.c", "release(BLOCK_SYSCFG);"), ms=1)
    run = subprocess.run(
        [model_of(pawl), "--terminal", pawl.folder / "alone.uf2"],
        input="",
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    assert run.returncode == 1
    assert "SYSCFG while that block is in reset" in run.stderr


def test_an_svc_needs_a_barrier_after_unmasking(pawl):
    source = pawl.source('int main(void) { __asm__("cpsid i; cpsie i; svc 0"); }')
    assert "no ISB" in pawl.fails(*MODEL, source)["message"]
    assert "no ISB" in pawl.fails(*HARNESS, source)["message"]


def test_a_dma_abort_must_be_seen_to_end(pawl):
    hasty = slip(pawl, "dma.c", "DMA->abort || ")
    typed = bytes(range(1, 101)) + b"part"
    run = alone(pawl, TESTS / "dma.c", *hasty, cable="uart", typed=typed)
    assert "before CHAN_ABORT has shown" in run.stderr


# ---- Erratum E9 ----

WATCHES = {
    "level": "PAWL_BLOCK(pawl_gpio_wait_level(button, ++count % 2))",
    "poll": "for (count++; pawl_gpio_read(button) != count % 2;) {}",
    "rise": "PAWL_BLOCK(pawl_gpio_wait_edge(button, PAWL_RISING)); count++",
}
PRESS, RELEASE = (f"set-control: {{part-id: b, control: pressed, value: {it}}}" for it in (1, 0))
GROUND = "set-pin: {pin: 16, value: 0}"


def active_high(pawl, watch, changes, last_step, pull="DOWN"):
    """A scenario on firmware that counts what it sees of a button that is wired to the supply."""
    source = pawl.source(f"""
        int main(void)
        {{
            const pawl_input button = pawl_gpio_input(16, PAWL_PULL_{pull});
            for (int count = 0;;) {{
                {WATCHES[watch]};
                printf("%d;", count);
            }}
        }}
    """)
    steps = [step for change in changes for step in ("delay: 1ms", change)]
    head = "parts: {b: {type: button, pin: 16, active: high}}"
    return pawl.scenario(source, [*steps, last_step], head=head)


@pytest.fixture(params=["pico2-model", "pico2-model.harness"])
def target(request):
    return request.param


@pytest.mark.parametrize(
    ("watch", "changes", "pull"),
    [
        ("level", [PRESS, RELEASE], "DOWN"),
        ("level", [PRESS, RELEASE], "NONE"),
        ("poll", [PRESS, RELEASE], "DOWN"),
        ("rise", [PRESS, RELEASE, PRESS], "DOWN"),
    ],
)
def test_firmware_that_needs_a_released_input_to_fall_fails(pawl, target, watch, changes, pull):
    scenario = active_high(pawl, watch, changes, "wait-serial: 2;", pull)
    failure = pawl.fails("--target", target, scenario)
    assert "erratum E9" in failure["report"]


def test_a_released_input_stays_high_and_a_resistor_brings_it_low(pawl, target):
    stays = "expect-hold: {pin: 16, value: 1, for: 5ms}"
    pawl.passes("--target", target, active_high(pawl, "rise", [PRESS, RELEASE], stays))
    changes = [PRESS, RELEASE, GROUND, PRESS]
    pawl.passes("--target", target, active_high(pawl, "rise", changes, "wait-serial: 1;2;"))

"""Firmware takes any of the chip's interrupts."""

import pytest

from outside import blocks, file_name


# 2 has traded its line with a spare interrupt.
@pytest.mark.parametrize("irq", [2, 29])
def test_a_line_is_the_interrupt_of_that_number(pawl, target, irq):
    pend = f"*(volatile uint32_t *)0xE000E200 = 1U << {irq}"
    pend = f"pawl_irq_pend({irq})" if target == "sim" else pend
    firmware = pawl.source(f"""
        static PAWL_SIGNAL(bool) came;
        static void handler(void) {{ pawl_signal_set(&came, true); }}
        int main(void) {{
            pawl_irq_attach(pawl_irq_line({irq}), handler, 2);
            pawl_irq_enable(pawl_irq_line({irq}));
            {pend};
            PAWL_BLOCK(pawl_signal_wait(&came, NULL));
        }}
    """)
    pawl.passes("--target", target, firmware)


@pytest.mark.parametrize(("where", "irq"), [("qemu", 5), ("pico2-model", 0), ("pico2-model", 21)])
def test_an_interrupt_of_pawl_s_own_is_refused(pawl, where, irq):
    firmware = pawl.source(f"int main(void) {{ pawl_irq_attach(pawl_irq_line({irq}), abort, 1); }}")
    assert "own drivers has this" in pawl.fails("--target", where, firmware)["message"]


def test_the_manual_s_driver_passes_and_needs_its_first_wait(pawl):
    listings = {file_name(block): block for _, block in blocks("docs/interrupts.md")}
    for name, code in listings.items():
        pawl.write(name, code)
    run = pawl("explore", "test_adc.c", "adc.c")
    assert (run.returncode, "exhausted" in run.stdout) == (0, True), run.stdout + run.stderr
    pawl.write("adc.c", listings["adc.c"].replace("PAWL_AWAIT_UNTIL", "//", 1))
    assert pawl("explore", "test_adc.c", "adc.c").returncode == 1

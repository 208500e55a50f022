"""Rules of the core that compiled C keeps by itself, and an image's own assembly may break."""

import pytest

from exploring import exhausts, finds
from imaging import CORES, in_main, link, tool

NVIC_ENABLE = "*(volatile unsigned *)0xE000E100"


@pytest.mark.parametrize(
    ("code", "is_right"),
    [("movs r4, #77", False), ("vmov s16, lr", False), ("movs r3, #77; vmov s15, lr", True)],
)
def test_a_handler_preserves_the_registers_that_the_core_does_not(pawl, code, is_right):
    handler = f'__attribute__((naked)) void UART_IRQHandler(void) {{ __asm__("{code}; bx lr"); }}'
    main = '__asm__ volatile("vmov s0, r0"); enable_line(37, 0x40); mask();'
    search = (in_main(pawl, main, before=handler, core="m4"), "--irq=37")
    if is_right:
        exhausts(pawl, *search)
    else:
        assert "has not preserved" in finds(pawl, *search)["message"]


def test_unprivileged_code_cannot_reach_the_nvic(pawl):
    main = f'__asm__ volatile("msr control, %0; isb" :: "r"(CONTROL)); {NVIC_ENABLE} = 0;'
    pawl.passes(in_main(pawl, main, "-DCONTROL=0"))
    assert pawl.fails(in_main(pawl, main, "-DCONTROL=1"))["kind"] == "crash"


def test_the_fpu_is_not_stacked_without_aspen(pawl):
    handler = 'void SVC_Handler(void) { __asm__ volatile("vmov s0, %0" :: "r"(1)); }'
    main = """unsigned kept;
        *(volatile unsigned *)0xE000EF34 &= ~CLEARED;
        __asm__ volatile("vmov s0, %1; svc 0; vmov %0, s0" : "=r"(kept) : "r"(7));
        assert(kept == (CLEARED ? 1 : 7));"""
    for cleared in ("0", "0x80000000"):
        pawl.passes(in_main(pawl, main, f"-DCLEARED={cleared}", before=handler, core="m4"))


def test_flash_that_is_not_loaded_is_erased(pawl):
    pawl.write(
        "app.c",
        """__asm__(".section .settings, \\"aw\\", %nobits; settings: .space 8; .text");
        extern volatile unsigned settings;
        int main(void) { return settings != ~0U; }""",
    )
    pawl.passes(link(pawl, "app.c", "-Wl,--section-start=.settings=0x08030000"))


def test_a_plain_run_of_an_endless_image_ends(pawl):
    main = "*(volatile unsigned *)0xE000E014 = 99999; *(volatile unsigned *)0xE000E010 = 7;"
    ticking = in_main(pawl, main + "for (;;) {}", before="void SysTick_Handler(void) {}")
    assert pawl.fails(ticking, "--work-limit=10")["time_us"] < 10_000_000


@pytest.mark.parametrize(
    ("core", "library", "code"),
    [
        ("m0+", "m3", "return a / b;"),
        ("m0+", "m3", "return a > 5 ? a + b : 7;"),
        ("m3", "m4", "return __builtin_arm_qadd(a, b);"),
    ],
)
def test_a_library_for_a_larger_core_is_caught_as_it_runs(pawl, core, library, code):
    pawl.write("library.c", f"int compute(int a, int b) {{ {code} }}")
    tool(pawl, "arm-none-eabi-gcc", CORES[library][0], "-O2", "-c", "library.c")
    app = in_main(pawl, "return !compute(6, 2);", "library.o", "-w", core=core)
    assert "lacks this instruction" in pawl.fails(app)["message"]
    pawl.passes(app, "--core", library)


def test_sources_for_a_small_core_must_align_their_accesses(pawl):
    source = pawl.source("""
        static _Alignas(4) char packet[8];
        int main(void) { char *volatile field = packet + 1; return *(int *)field; }""")
    pawl.passes(source, "--target=m33")
    small = "--cflags=-mcpu=cortex-m0plus"
    assert "unaligned" in pawl.fails(source, "--target=m33", small)["message"]

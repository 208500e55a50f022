"""Sources that are written for a Cortex-M, and not for Pawl."""

import random

import pytest

from exploring import exhausts, finds, outcome, program

M33 = ("--target", "m33")
LINES = 5


def cmsis(pawl, source, bits=None):
    device = f"#define __NVIC_PRIO_BITS {bits}\n" if bits else ""
    return program(pawl, f"{device}#include <core_cm4.h>\n{source}")


def random_call(choices):
    line = choices.randrange(LINES)
    return choices.choice(
        [
            *[f"NVIC_SetPendingIRQ({line});"] * 4,
            f"NVIC_SetPriority({line}, {choices.randrange(16)});",
            f"NVIC_ClearPendingIRQ({line});",
            f"NVIC_DisableIRQ({line});",
            f"NVIC_EnableIRQ({line});",
            f"NVIC_SetPriorityGrouping({choices.randrange(8)});",
            f"__set_BASEPRI({choices.choice([0, choices.randrange(256)])});",
            f"__set_BASEPRI_MAX({choices.randrange(256)});",
            "__disable_irq();",
            *["__enable_irq();"] * 2,
        ]
    )


def random_nvic_program(seed):
    """Each handler prints as it starts and ends, and pends the next line."""
    choices = random.Random(seed)
    handlers = [
        f"""static void handler{it}(void)
        {{
            putchar('a' + __get_IPSR() - 16);
            NVIC_SetPendingIRQ({it + 1});
            putchar('A' + {it});
        }}"""
        for it in range(LINES)
    ]
    setup = [
        f"pawl_irq_attach({it}, handler{it}, {choices.randrange(1, 8)}); NVIC_EnableIRQ({it});"
        for it in range(LINES)
    ]
    calls = [
        f'{random_call(choices)} printf("%x.", (unsigned)__get_BASEPRI());' for _ in range(300)
    ]
    ending = "__set_BASEPRI(0); __enable_irq(); }"
    return "\n".join([*handlers, "int main(void) {", *setup, *calls, ending])


@pytest.mark.parametrize("seed", range(3))
def test_the_simulators_controller_is_the_machines(pawl, seed):
    firmware = cmsis(pawl, random_nvic_program(seed), bits=4)
    on_machine = pawl.passes(firmware, *M33)["serial"]
    assert "A" in on_machine
    assert pawl.passes(firmware)["serial"] == on_machine


UNSHIFTED = '__asm__ volatile("msr basepri, %0" :: "r"(5))'
MASKS = """
    static volatile unsigned count, has_run;
    static void handler(void) { count++; has_run = 1; }
    int main(void)
    {
        NVIC_SetVector(0, (uintptr_t)handler);
        NVIC_SetPriority(0, 5);
        NVIC_EnableIRQ(0);
        pawl_test_irq(0, 1);
        SET;
        count++;
        __set_BASEPRI(0);
        while (!has_run) {}
        PAWL_ASSERT(count == 2);
    }
"""


@pytest.mark.parametrize(
    ("bits", "masking", "expected"),
    [
        (None, "__set_BASEPRI(5)", "assert"),
        (None, "__set_BASEPRI(5 << 5)", "exhausted"),
        (
            4,
            '__asm__ volatile("msr basepri, %0" :: "r"(5)); PAWL_ASSERT(!__get_BASEPRI())',
            "assert",
        ),
        (8, '__asm__ volatile("msr basepri, %0" :: "r"(5))', "exhausted"),
    ],
)
def test_the_chip_drops_the_bits_of_priority_that_it_lacks(pawl, bits, masking, expected):
    firmware = cmsis(pawl, MASKS.replace("SET", masking), bits)
    if expected == "exhausted":
        exhausts(pawl, firmware)
    else:
        assert finds(pawl, firmware)["line"] == pawl.line_of(firmware, "count == 2")


@pytest.mark.parametrize(
    "code",
    [
        "NVIC->ISER[0] = 1",
        "return SysTick->VAL",
        "SCB->SCR |= SCB_SCR_SEVONPEND_Msk",
        "SysTick_Config(1000)",
        "NVIC_EnableIRQ(71)",
        "pawl_test_irq(239, 1)",
        "return __get_PSP()",
        "__disable_irq(); __WFE()",
        '__asm__ volatile("cpsid i")',
    ],
)
def test_the_simulator_refuses_what_it_does_not_model(pawl, code):
    assert "`m33`" in pawl.refuses(cmsis(pawl, f"int main(void) {{ {code}; }}"))


SYSTEM_HANDLERS = """
    #define AT(address) (*(volatile uint32_t *)(address))
    static volatile unsigned order;
    void SVC_Handler(void) { order = order * 10 + 1; }
    void PendSV_Handler(void) { order = order * 10 + 2; }
    void SysTick_Handler(void) { order = order * 10 + 3; }
    int main(void)
    {
        __asm__ volatile("isb; svc 0");
        for (unsigned bit = 28; bit >= 26; bit -= 2) {
            AT(0xE000ED04) = 1 << bit;
            __asm__ volatile("dsb; isb");
        }
        PAWL_ASSERT(order == 123);
    }
"""


@pytest.mark.parametrize("target", ["m33", "qemu", "pico2-model"])
def test_firmware_has_system_handlers_of_its_own(pawl, target):
    pawl.passes(program(pawl, SYSTEM_HANDLERS), "--target", target)


def test_they_cannot_share_with_threads(pawl):
    source = """static PAWL_THREAD(512) worker;
        static void work(void *unused) {}
        void PendSV_Handler(void) {}
        int main(void) { pawl_thread_start(&worker, work, NULL, 1); }"""
    assert "multiple definition of `PendSV_Handler'" in pawl.refuses(program(pawl, source), *M33)


def test_a_missing_handler_is_named(pawl):
    firmware = cmsis(pawl, "int main(void) { SysTick_Config(100); __WFI(); }")
    assert "there is no SysTick_Handler" in pawl.fails(firmware, *M33)["message"]


def test_the_core_sleeps_on_exit(pawl):
    source = """
        static volatile unsigned ticks;
        void SysTick_Handler(void) { if (++ticks == 5) SCB->SCR = 0; }
        int main(void)
        {
            SysTick_Config(100000);
            SCB->SCR = SCB_SCR_SLEEPONEXIT_Msk;
            __WFI();
            PAWL_ASSERT(ticks == 5 && NVIC_GetPriority(-1) == 7);
        }"""
    assert pawl.passes(cmsis(pawl, source), *M33)["time_us"] == 5000


@pytest.mark.parametrize(("scr", "expected"), [(0, "deadlock"), (16, "exhausted")])
def test_a_masked_interrupt_ends_wfe_only_with_sevonpend(pawl, scr, expected):
    source = f"""
        static volatile bool has_run;
        static void handler(void) {{ has_run = true; }}
        int main(void)
        {{
            SCB->SCR = {scr};
            arm(0, handler, 1, 1);
            while (!has_run) {{
                __disable_irq();
                if (!has_run) __WFE();
                __enable_irq();
            }}
        }}"""
    assert outcome(pawl, cmsis(pawl, source)) == expected


# ---- Flags ----

FLAGGED = """
    float halve(float value);
    int main(void)
    {
    #if !defined __ARM_PCS_VFP || __ARM_ARCH != 7 || !CONFIGURED
    #error
    #endif
        char text[8];
        snprintf(text, sizeof text, "%.1f", (double)halve(3));
        PAWL_ASSERT(!strcmp(text, GREETING));
        PAWL_ASSERT(IS_SHIPPED);
    }
    """


def test_sources_bring_their_flags_and_assembly(pawl):
    pawl.write(
        "my app/config.h",
        """
        #define CONFIGURED 1
        #ifdef __OPTIMIZE_SIZE__
        #define IS_SHIPPED 1
        #else
        #define IS_SHIPPED 0
        #endif
        """,
    )
    pawl.write(
        "my app/halve.S",
        ".syntax unified\n.global halve\n.thumb_func\n"
        "halve: vmov s1, #0.5\nvmul.f32 s0, s0, s1\nbx lr\n",
    )
    program(pawl, FLAGGED, "my app/main.c")
    test = pawl.write(
        "my app/test.yaml",
        """
        firmware: [main.c, halve.S]
        cflags:
          - -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os
          - -include config.h
        steps: [delay: 1ms]
        """,
    )
    greeting = """--cflags=-U GREETING '-DGREETING="1.5"' -fno-common"""
    pawl.passes(test, greeting, *M33)
    assert "`m33`" in pawl.refuses(test, greeting)
    finding = finds(pawl, test, greeting)
    assert "unoptimised build" in finding["report"]
    assert "--cflags=-fno-common" in finding["replay"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-Tstm32.ld", "build an image"),
        ("-O2 main.c", "`main.c` is no flag"),
        ("-include", "lacks its argument"),
        ("-c", "chooses what the compiler writes"),
        ("-DA='b", "quote"),
    ],
)
def test_a_bad_flag_names_its_line(pawl, flags, cause):
    test = pawl.scenario(program(pawl, ""), ["delay: 1ms"], head=f"cflags: {flags}")
    message = pawl.refuses(test)
    assert "test.yaml:4: cflags: " in message
    assert cause in message

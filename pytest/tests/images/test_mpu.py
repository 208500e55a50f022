"""The MPU faults where QEMU's does."""

import pytest

from exploring import exhausts, finds
from imaging import BOARDS, image, on_qemu

REGIONS = """
    #define CTRL REGISTER(0xE000ED94)
    enum { ON = 1, PRIVILEGED_SEES_ALL = 4 };
    enum { NONE, PRIVILEGED, READ_ONLY, OPEN, NO_CODE };
    static void protect(unsigned number, const volatile void *start, unsigned size, int how)
    {
        const uint32_t base = (uintptr_t)start & -size;
    #if __ARM_ARCH == 8
        REGISTER(0xE000ED98) = number;
        REGISTER(0xE000ED9C) = base | (const uint8_t[]){4, 0, 6, 2, 3}[how];
        REGISTER(0xE000EDA0) = (base + size - 32) | 1;
    #else
        REGISTER(0xE000ED9C) = base | 16 | number;
        REGISTER(0xE000EDA0) = (const uint8_t[]){0, 1, 6, 3, 19}[how] << 24 |
                               (__builtin_ctz(size) - 1) << 1 | 1;
    #endif
    }
    static void start(unsigned control) { CTRL = control; __asm__ volatile("dsb; isb"); }
    """

CASES = """
    static _Alignas(256) volatile uint32_t cells[128];
    static _Alignas(256) const volatile uint8_t in_flash[256] __attribute__((section(".rodata.a")));
    __attribute__((noipa, aligned(256))) static void far(void) { __asm__(".rept 128; nop; .endr"); }
    extern char flash_start[], stack_top[];
    static void drop_privilege(void)
    {
        protect(2, flash_start, 1 << 16, READ_ONLY);
        protect(3, stack_top - 1, 1 << 10, OPEN);
        start(ON | PRIVILEGED_SEES_ALL);
        __asm__ volatile("msr control, %0; isb" : : "r"(1));
    }
    #define WITH(place, how) protect(0, place, 256, how); start(ON | PRIVILEGED_SEES_ALL);
    void HardFault_Handler(void) { finish(9); }
    void SVC_Handler(void) { finish(0); }
    int main(void)
    {
        switch (CHOICE) { BODY }
        __asm__ volatile("svc 0");
    }"""

EITHER = {
    "WITH(cells, READ_ONLY) cells[64] = cells[0];": None,
    "WITH(cells, READ_ONLY) cells[63] = 1;": "write to",
    "WITH(cells, READ_ONLY) start(0); cells[0] = 1;": None,
    'WITH(cells, READ_ONLY) __asm__("cpsid f"); cells[0] = 1; __asm__("cpsie f");': None,
    "WITH(far, READ_ONLY) far();": None,
    "WITH(far, NO_CODE) far();": "run at",
    "protect(0, cells, 256, OPEN); start(ON);": "run at",
    "protect(0, cells, 256, OPEN); drop_privilege(); cells[0] = 1;": None,
    "protect(0, cells, 256, PRIVILEGED); drop_privilege(); cells[0];": "unprivileged code read",
    "drop_privilege(); REGISTER(0x40000000);": "unprivileged code read",
}

# Armv8-M has no region that denies privileged reads, but for two that overlap.
ONLY = {
    "m3": {
        "WITH(in_flash, NONE) in_flash[3];": "read",
        "protect(1, cells, 256, OPEN); WITH(cells, NONE) cells[0] = 1;": None,
        "WITH(cells, NONE) REGISTER(0xE000EDA0) |= 2 << 8; start(5); cells[8] = 1;": None,
        "WITH(cells, NONE) REGISTER(0xE000EDA0) |= 2 << 8; start(5); cells[7] = 1;": "write",
    },
    "m33": {"protect(1, in_flash, 256, OPEN); WITH(in_flash, OPEN) in_flash[3];": "read"},
}


@pytest.mark.parametrize("core", ONLY)
def test_regions_protect_as_on_qemu(pawl, core):
    cases = EITHER | ONLY[core]
    _, flash, ram = BOARDS[core]
    body = "".join(f"case {n}: {code} break;\n" for n, code in enumerate(cases))
    source = REGIONS + CASES.replace("BODY", body)
    chip = {"core": core, "flash": flash, "ram": ram}
    app = image(pawl, source, "-DCHOICE=read_byte()", **chip)
    scenarios = [
        pawl.scenario(app, [f"write-serial: [{n}]", "delay: 1ms"], f"{n:02}.yaml")
        for n in range(len(cases))
    ]
    tests = pawl.report(*scenarios)["tests"]
    app = image(pawl, source, "-DCHOICE=REGISTER(stack_top)", **chip)
    for n, (test, (code, words)) in enumerate(zip(tests, cases.items(), strict=True)):
        message = test["failure"]["message"] if "failure" in test else None
        assert words in message if words and message else words == message, (code, message)
        choice = f"loader,addr={ram + (16 << 10)},data={n},data-len=4"
        assert on_qemu(pawl, app, core, "-device", choice).returncode == (9 if words else 0), code


def test_an_interrupt_s_frame_meets_the_guard_of_a_stack(pawl):
    source = f"""{REGIONS}
        static volatile int count;
        void UART_IRQHandler(void) {{ count++; }}
        int main(void)
        {{
            protect(0, (char *)0x20004000 - 512, 256, NONE);
            start(ON | PRIVILEGED_SEES_ALL);
            volatile char room[ROOM];
            enable_line(37, 0);
            room[0] = count;
            mask();
        }}"""
    assert "stack overflow" in finds(pawl, image(pawl, source, "-DROOM=224"), "--irq=37")["message"]
    exhausts(pawl, image(pawl, source, "-DROOM=160"), "--irq=37")

/* From the 12 MHz crystal to 150 MHz for the system, 48 MHz for USB, and ticks of 1 us. It assumes
   nothing of the clocks before, which a debugger's reset leaves running. */
#include "chip.h"

typedef volatile struct {
    uint32_t control, status, dormant, startup;
} crystal_registers;

typedef volatile struct {
    uint32_t status, power_down, feedback_divider, post_dividers;
} pll_registers;

typedef volatile struct {
    uint32_t control, divider, selected;
} clock_registers;

typedef volatile struct {
    uint32_t control, cycles, count;
} tick_registers;

#define CRYSTAL ((crystal_registers *)0x40048000)
#define PLL_SYS ((pll_registers *)0x40050000)
#define PLL_USB ((pll_registers *)0x40058000)
#define CLK_REF ((clock_registers *)0x40010030)
#define CLK_SYS ((clock_registers *)0x4001003C)
#define CLK_PERI ((clock_registers *)0x40010048)
#define CLK_USB ((clock_registers *)0x40010060)
#define CLK_ADC ((clock_registers *)0x4001006C)
#define CLK_SYS_RESUSCITATION PAWL_REGISTER(0x40010084)
#define TIMER_TICK ((tick_registers *)0x40108018)
#define WATCHDOG_TICK ((tick_registers *)0x40108030)

#define CRYSTAL_STABLE (1U << 31)
#define PLL_LOCKED (1U << 31)

enum {
    CRYSTAL_MHZ = 12,
    CRYSTAL_UP_TO_15_MHZ = 0xAA0,
    CRYSTAL_ON = 0xFAB << 12,
    CRYSTAL_STARTUP_6_MS = 282, /* In units of 256 cycles. */

    PLL_CORE = 1 << 0,
    PLL_POST_DIVIDERS = 1 << 3,
    PLL_OSCILLATOR = 1 << 5,

    REF_FROM_CRYSTAL = 2,
    SYS_FROM_REF = 0,
    SYS_FROM_AUXILIARY = 1,
    /* The first auxiliary source is PLL_SYS for clk_sys, clk_sys for clk_peri, and PLL_USB for
       clk_usb and clk_adc. */
    FIRST_AUXILIARY = 0 << 5,
    CLOCK_ON = 1 << 11,
    UNDIVIDED = 1 << 16,
    CYCLES_TO_STOP = 64, /* Three of the slowest clock that a generator may be running from. */

    TICK_ON = 1,
};

static void start_crystal(void)
{
    CRYSTAL->control = CRYSTAL_UP_TO_15_MHZ;
    CRYSTAL->startup = CRYSTAL_STARTUP_6_MS;
    SET_BITS(CRYSTAL->control, CRYSTAL_ON);
    while (!(CRYSTAL->status & CRYSTAL_STABLE)) {
    }
}

static void await_source(clock_registers *clock, unsigned source)
{
    while (clock->selected != 1U << source) {
    }
}

static void start_pll(pll_registers *pll, uint32_t oscillator_mhz, uint32_t first_divider,
                      uint32_t second_divider)
{
    pll->status = 1; /* The reference is undivided. */
    pll->feedback_divider = oscillator_mhz / CRYSTAL_MHZ;
    CLEAR_BITS(pll->power_down, PLL_CORE | PLL_OSCILLATOR);
    while (!(pll->status & PLL_LOCKED)) {
    }
    pll->post_dividers = first_divider << 16 | second_divider << 12;
    CLEAR_BITS(pll->power_down, PLL_POST_DIVIDERS);
}

/* These clocks glitch if their source changes while they run. */
static void start_stopped_clock(clock_registers *clock)
{
    clock->divider = UNDIVIDED;
    clock->control = FIRST_AUXILIARY;
    SET_BITS(clock->control, CLOCK_ON);
}

static void start_tick(tick_registers *tick)
{
    tick->control = 0;
    tick->cycles = CRYSTAL_MHZ;
    tick->control = TICK_ON;
}

void pawl_clocks_start(void)
{
    CLK_SYS_RESUSCITATION = 0;
    start_crystal();

    /* Nothing may run from a PLL while it is reset. */
    CLEAR_BITS(CLK_SYS->control, SYS_FROM_AUXILIARY);
    await_source(CLK_SYS, SYS_FROM_REF);
    CLK_REF->control = REF_FROM_CRYSTAL;
    await_source(CLK_REF, REF_FROM_CRYSTAL);
    CLK_REF->divider = UNDIVIDED;
    CLEAR_BITS(CLK_PERI->control, CLOCK_ON);
    CLEAR_BITS(CLK_USB->control, CLOCK_ON);
    pawl_spin_cycles(CYCLES_TO_STOP);

    pawl_chip_restart(BLOCK_PLL_SYS | BLOCK_PLL_USB);
    start_pll(PLL_SYS, 1500, 5, 2);
    start_pll(PLL_USB, 1200, 5, 5);

    CLK_SYS->divider = UNDIVIDED;
    CLK_SYS->control = FIRST_AUXILIARY | SYS_FROM_REF;
    SET_BITS(CLK_SYS->control, SYS_FROM_AUXILIARY);
    await_source(CLK_SYS, SYS_FROM_AUXILIARY);

    start_stopped_clock(CLK_PERI);
    start_stopped_clock(CLK_USB);
    start_tick(TIMER_TICK);
    start_tick(WATCHDOG_TICK);
}

void pawl_clocks_start_adc(void)
{
    CLEAR_BITS(CLK_ADC->control, CLOCK_ON);
    pawl_spin_cycles(CYCLES_TO_STOP);
    start_stopped_clock(CLK_ADC);
}

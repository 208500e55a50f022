/* CLOCKS and TICKS: what runs from what, and how fast. */
#include "model.h"

enum { MHZ = 1000000, RING_OSCILLATOR_HZ = 11 * MHZ, SYS_MAX_HZ = 150 * MHZ };

/* Each clock has CTRL, and behind it DIV and SELECTED. */
enum {
    REF = 0x30,
    SYS = 0x3C,
    PERI = 0x48,
    USB = 0x60,
    ADC = 0x6C,
    DIV = 4,
    SELECTED = 8,
    RESUS_CTRL = 0x84
};
enum { SYS_AUXILIARY = 1, AUXSRC_FIELD = 0xE0, ENABLE = 1 << 11, UNDIVIDED = 1 << 16 };

static uint64_t divide(uint32_t clock, const char *name, uint64_t source_hz)
{
    require(source_hz, "%s runs from a source that is stopped, unstable or not modelled", name);
    require(REG(&clocks, clock + DIV) >= UNDIVIDED, "%s has a divider below 1: 1 is 0x10000", name);
    return source_hz * UNDIVIDED / MAX(REG(&clocks, clock + DIV), UNDIVIDED);
}

static unsigned auxiliary(uint32_t clock)
{
    return (REG(&clocks, clock) & AUXSRC_FIELD) >> 5;
}

void clocks_update(void)
{
    const uint64_t ring = RING_OSCILLATOR_HZ;
    const uint64_t sys_pll = pll_hz(&pll_sys);
    const uint64_t usb_pll = pll_hz(&pll_usb);

    const uint64_t for_ref[4] = {ring, 0, crystal_hz()};
    chip.rates.ref = divide(REF, "clk_ref", for_ref[REG(&clocks, REF)]);
    const uint64_t for_sys[8] = {sys_pll, usb_pll, ring, crystal_hz()};
    chip.rates.sys =
        divide(SYS, "clk_sys",
               REG(&clocks, SYS) & SYS_AUXILIARY ? for_sys[auxiliary(SYS)] : chip.rates.ref);
    const uint64_t for_peri[8] = {chip.rates.sys, sys_pll, usb_pll, ring, crystal_hz()};
    chip.rates.peri =
        REG(&clocks, PERI) & ENABLE ? divide(PERI, "clk_peri", for_peri[auxiliary(PERI)]) : 0;
    const uint64_t for_usb[8] = {usb_pll, sys_pll, ring, crystal_hz()};
    chip.rates.usb =
        REG(&clocks, USB) & ENABLE ? divide(USB, "clk_usb", for_usb[auxiliary(USB)]) : 0;
    chip.rates.adc =
        REG(&clocks, ADC) & ENABLE ? divide(ADC, "clk_adc", for_usb[auxiliary(ADC)]) : 0;

    require(chip.rates.sys <= SYS_MAX_HZ, "clk_sys is %u MHz, above the chip's 150",
            (unsigned)(chip.rates.sys / MHZ));
    chip.cycle_hz = chip.rates.sys ? chip.rates.sys : ring;
    chip.cycle_ps = PS_PER_SECOND / chip.cycle_hz;
}

static void clocks_reset(block *self G_GNUC_UNUSED)
{
    clocks_update();
}

static uint32_t clocks_read(block *self, uint32_t offset)
{
    return offset == REF + SELECTED || offset == SYS + SELECTED
               ? 1U << (REG(self, offset - SELECTED) & 3)
               : REG(self, offset);
}

static void clocks_written(block *self, uint32_t offset, uint32_t before)
{
    if (offset == SYS || offset == PERI || offset == USB || offset == ADC) {
        const uint32_t in_use = offset == SYS ? SYS_AUXILIARY : ENABLE;
        const uint32_t after = REG(self, offset);
        require(!((before ^ after) & AUXSRC_FIELD && (before | after) & in_use),
                "a clock glitches: its AUXSRC is changed while that source is in use");
    }
    clocks_update();
}

block clocks = {
    .name = "CLOCKS",
    .base = 0x40010000,
    STORED_IN(chip.registers.clocks),
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"CLK_REF_CTRL", REF, READ_WRITE, 3},
            {"CLK_REF_DIV", REF + DIV, READ_WRITE, 0xFF0000, UNDIVIDED},
            {"CLK_REF_SELECTED", REF + SELECTED, READ_ONLY},
            {"CLK_SYS_CTRL", SYS, READ_WRITE, AUXSRC_FIELD | SYS_AUXILIARY, 0x41},
            {"CLK_SYS_DIV", SYS + DIV, READ_WRITE, UINT32_MAX, UNDIVIDED},
            {"CLK_SYS_SELECTED", SYS + SELECTED, READ_ONLY},
            {"CLK_PERI_CTRL", PERI, READ_WRITE, AUXSRC_FIELD | ENABLE},
            {"CLK_PERI_DIV", PERI + DIV, READ_WRITE, 0x30000, UNDIVIDED},
            {"CLK_USB_CTRL", USB, READ_WRITE, AUXSRC_FIELD | ENABLE},
            {"CLK_USB_DIV", USB + DIV, READ_WRITE, 0xF0000, UNDIVIDED},
            {"CLK_ADC_CTRL", ADC, READ_WRITE, AUXSRC_FIELD | ENABLE},
            {"CLK_ADC_DIV", ADC + DIV, READ_WRITE, 0xF0000, UNDIVIDED},
            {"CLK_SYS_RESUS_CTRL", RESUS_CTRL, READ_WRITE, 0xFF, 0xFF},
            {0},
        },
    .reset = clocks_reset,
    .read = clocks_read,
    .written = clocks_written,
};

enum { TICK_CTRL = 0, TICK_CYCLES = 4, TICK_STRIDE = 12, TICK_COUNT = 6 };

void require_tick(tick_generator generator, const char *user)
{
    const uint32_t start = generator * TICK_STRIDE;
    require(REG(&ticks, start + TICK_CTRL), "%s is unclocked: its tick generator is stopped", user);
    require(chip.rates.ref == (uint64_t)REG(&ticks, start + TICK_CYCLES) * MHZ,
            "%s does not count microseconds: its tick is %u cycles of %u kHz", user,
            REG(&ticks, start + TICK_CYCLES), (unsigned)(chip.rates.ref / 1000));
}

block ticks = {
    .name = "TICKS",
    .base = 0x40108000,
    STORED_IN(chip.registers.ticks),
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"CTRL", TICK_CTRL, READ_WRITE, 1, 0, TICK_COUNT, TICK_STRIDE},
            {"CYCLES", TICK_CYCLES, READ_WRITE, 0x1FF, 0, TICK_COUNT, TICK_STRIDE},
            {0},
        },
};

/* The crystal and the two PLLs. Each takes time to settle, and gives no clock until it has. */
#include "model.h"

#define SETTLED (1U << 31) /* XOSC's STABLE, and a PLL's LOCK. */

enum { MHZ = 1000000, CRYSTAL_HZ = 12 * MHZ };

/* ---- XOSC ---- */

enum { XOSC_CTRL = 0, XOSC_STATUS = 4, XOSC_STARTUP = 0xC };
enum { RANGE_UP_TO_15_MHZ = 0xAA0, XOSC_ENABLE = 0xFAB, XOSC_DISABLE = 0xD1E };

void crystal_stabilise(unsigned index G_GNUC_UNUSED)
{
    REG(&crystal, XOSC_STATUS) = SETTLED;
}

uint64_t crystal_hz(void)
{
    return REG(&crystal, XOSC_STATUS) & SETTLED ? CRYSTAL_HZ : 0;
}

static void crystal_written(block *self, uint32_t offset, uint32_t before G_GNUC_UNUSED)
{
    const uint32_t enable = REG(self, XOSC_CTRL) >> 12;
    if (offset == XOSC_CTRL && enable == XOSC_DISABLE) {
        event_cancel(EVENT_CRYSTAL_STABLE);
        REG(self, XOSC_STATUS) = 0;
        clocks_update();
    } else if (offset == XOSC_CTRL && enable) {
        const uint64_t delay_ps = REG(self, XOSC_STARTUP) * 256 * (PS_PER_SECOND / CRYSTAL_HZ);
        require(REG(self, XOSC_CTRL) == (XOSC_ENABLE << 12 | RANGE_UP_TO_15_MHZ),
                "XOSC CTRL is 0x%x, which does not start a 12 MHz crystal", REG(self, XOSC_CTRL));
        require(delay_ps >= PS_PER_MS, "XOSC STARTUP gives the crystal less than 1 ms");
        event_schedule(EVENT_CRYSTAL_STABLE, delay_ps);
    }
}

block crystal = {
    .name = "XOSC",
    .base = 0x40048000,
    STORED_IN(chip.registers.crystal),
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"CTRL", XOSC_CTRL, READ_WRITE, 0xFFFFFF},
            {"STATUS", XOSC_STATUS, READ_ONLY},
            {"STARTUP", XOSC_STARTUP, READ_WRITE, 0x3FFF},
            {0},
        },
    .written = crystal_written,
};

/* ---- PLL_SYS and PLL_USB ---- */

enum { CS = 0, PWR = 4, FBDIV_INT = 8, PRIM = 0xC };
enum { REFDIV_FIELD = 0x3F, OSCILLATOR_OFF = 0x21, POST_DIVIDERS_OFF = 0x08, LOCK_US = 50 };

void pll_lock(unsigned index)
{
    REG(index ? &pll_usb : &pll_sys, CS) |= SETTLED;
}

static event lock_event(block *pll)
{
    return EVENT_PLL_LOCK + (pll == &pll_usb);
}

static uint64_t reference_hz(block *pll)
{
    const uint32_t divider = REG(pll, CS) & REFDIV_FIELD;
    return divider ? crystal_hz() / divider : 0;
}

static uint32_t post_division(block *pll)
{
    return (REG(pll, PRIM) >> 16 & 7) * (REG(pll, PRIM) >> 12 & 7);
}

uint64_t pll_hz(block *pll)
{
    const bool runs = REG(pll, CS) & SETTLED && !(REG(pll, PWR) & POST_DIVIDERS_OFF);
    return runs && post_division(pll) ? reference_hz(pll) * REG(pll, FBDIV_INT) / post_division(pll)
                                      : 0;
}

static void check_oscillator(block *pll)
{
    const uint32_t feedback = REG(pll, FBDIV_INT);
    const unsigned oscillator_mhz = (unsigned)(reference_hz(pll) * feedback / MHZ);
    require(crystal_hz(), "a bad PLL setting: %s is started before XOSC is stable", pll->name);
    require(reference_hz(pll) >= 5 * MHZ, "a bad PLL setting: %s has a reference below 5 MHz",
            pll->name);
    require(feedback >= 16 && feedback <= 320,
            "a bad PLL setting: %s FBDIV_INT is %u, not 16 to 320", pll->name, feedback);
    require(oscillator_mhz >= 750 && oscillator_mhz <= 1600,
            "a bad PLL setting: %s has its VCO at %u MHz, not 750 to 1600", pll->name,
            oscillator_mhz);
}

static void pll_reset(block *self)
{
    event_cancel(lock_event(self));
    clocks_update();
}

static void pll_written(block *self, uint32_t offset, uint32_t before)
{
    const bool oscillates = !(REG(self, PWR) & OSCILLATOR_OFF);
    const bool is_retuned = offset == CS || offset == FBDIV_INT ||
                            (offset == PWR && (before ^ REG(self, PWR)) & OSCILLATOR_OFF);
    if (is_retuned) {
        REG(self, CS) &= ~SETTLED;
        event_cancel(lock_event(self));
    }
    if (is_retuned && oscillates) {
        check_oscillator(self);
        event_schedule(lock_event(self), LOCK_US * PS_PER_US);
    }
    require(REG(self, PWR) & POST_DIVIDERS_OFF || post_division(self),
            "a bad PLL setting: %s has a post divider of 0", self->name);
    clocks_update();
}

static const register_spec pll_registers[] = {
    {"CS", CS, READ_WRITE, SETTLED | REFDIV_FIELD, 1},
    {"PWR", PWR, READ_WRITE, 0x2D, 0x2D},
    {"FBDIV_INT", FBDIV_INT, READ_WRITE, 0xFFF},
    {"PRIM", PRIM, READ_WRITE, 0x77000, 0x77000},
    {0},
};

#define PLL(its_name, its_base, its_bit, words)                                                    \
    {                                                                                              \
        .name = its_name, .base = its_base, .reset_bit = its_bit, .has_aliases = true,             \
        STORED_IN(words), .registers = pll_registers, .reset = pll_reset, .written = pll_written   \
    }

block pll_sys = PLL("PLL_SYS", 0x40050000, RESET_PLL_SYS, chip.registers.plls[0]);
block pll_usb = PLL("PLL_USB", 0x40058000, RESET_PLL_USB, chip.registers.plls[1]);

/* RESETS. A block is ready a moment after its release, and only if its clock runs. */
#include "model.h"

enum { RESET = 0, RESET_DONE = 8, EVERY_BLOCK = 0x1FFFFFFF };

void resets_finish(unsigned index G_GNUC_UNUSED)
{
    REG(&resets, RESET_DONE) = ~REG(&resets, RESET) & EVERY_BLOCK;
}

bool resets_are_done(uint32_t reset_bits)
{
    return (REG(&resets, RESET_DONE) & reset_bits) == reset_bits;
}

static uint32_t read_register(block *self, uint32_t offset)
{
    if (offset == RESET_DONE) {
        const uint32_t released = ~REG(self, RESET);
        require(chip.rates.peri || !(released & (RESET_UART0 | RESET_UART1)),
                "an unclocked UART: it never leaves reset while clk_peri is stopped");
        require(chip.rates.adc || !(released & RESET_ADC),
                "the ADC is unclocked: it never leaves reset while clk_adc is stopped");
        require(chip.rates.usb || !(released & RESET_USB),
                "USBCTRL is unclocked: it never leaves reset while clk_usb is stopped");
    }
    return REG(self, offset);
}

static void written(block *self, uint32_t offset G_GNUC_UNUSED, uint32_t before)
{
    const uint32_t newly_held = REG(self, RESET) & ~before;
    require(!(newly_held & RESET_QSPI), "the flash's pins are reset while code runs from flash");
    REG(self, RESET_DONE) &= ~newly_held;
    bus_reset(REG(self, RESET) ^ before); /* A timer counts from its release. */
    event_schedule(EVENT_RESETS_DONE, PS_PER_US);
}

block resets = {
    .name = "RESETS",
    .base = 0x40020000,
    STORED_IN(chip.registers.resets),
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"RESET", RESET, READ_WRITE, EVERY_BLOCK, EVERY_BLOCK & ~RESET_QSPI},
            {"RESET_DONE", RESET_DONE, READ_ONLY, 0, RESET_QSPI},
            {0},
        },
    .read = read_register,
    .written = written,
};

/* The PWM slices that have pins, free-running. A pin shows its rate and duty, and no edges. */
#include "model.h"

#include <pawl/harness/parts.h>

enum { CSR = 0, DIV = 4, CTR = 8, CC = 0xC, TOP = 0x10, STRIDE = 0x14, SLICES = 8 };
enum { EN = 1, UNDIVIDED = 16, FUNCTION_PWM = 4 };

static void tell_pin(unsigned pin)
{
    const uint32_t slice = pawl_pwm_channel(pin) / 2 * STRIDE;
    /* A pin gets its function before its isolation ends, and a running slice loses nothing by it.
     */
    const bool runs = REG(&pwm, slice + CSR) & EN && !pins_isolate(pin) &&
                      pins_serving(FUNCTION_PWM, 1U << pin, false) >= 0;
    const uint32_t high_counts = runs ? REG(&pwm, slice + CC) >> pin % 2 * 16 & UINT16_MAX : 0;
    const uint32_t counts = runs ? REG(&pwm, slice + TOP) << 16 | high_counts : 0;
    const uint32_t divider = runs ? REG(&pwm, slice + DIV) : 0;
    if (counts == chip.pwm[pin].counts && divider == chip.pwm[pin].divider) {
        return;
    }
    require(!runs || divider >= UNDIVIDED,
            "PWM has a divider below 1, which the model does not know");
    require(chip.rates.sys == PAWL_PWM_CLOCK_HZ,
            "PWM runs from a system clock that is not 150 MHz");
    chip.pwm[pin].counts = counts;
    chip.pwm[pin].divider = divider;
    pawl_pwm_wire_set(pin, divider, (counts >> 16) + 1, high_counts);
}

void pwm_tell(unsigned index G_GNUC_UNUSED)
{
    for (unsigned pin = 0; pin < PIN_COUNT; pin++) {
        tell_pin(pin);
    }
}

/* A slice takes its registers together, so those that are written together are told as one. */
void pwm_review(void)
{
    if (resets_are_done(RESET_PWM) && !event_is_scheduled(EVENT_PWM)) {
        event_schedule(EVENT_PWM, PS_PER_US);
    }
}

static void written(block *self G_GNUC_UNUSED, uint32_t offset G_GNUC_UNUSED,
                    uint32_t before G_GNUC_UNUSED)
{
    pwm_review();
}

static uint32_t read_register(block *self, uint32_t offset)
{
    require(offset % STRIDE != CTR, "PWM CTR is read, and the model does not count");
    return REG(self, offset);
}

block pwm = {
    .name = "PWM",
    .base = 0x400A8000,
    STORED_IN(chip.registers.pwm),
    .reset_bit = RESET_PWM,
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"CC", CC, READ_WRITE, UINT32_MAX, 0, SLICES, STRIDE},
            {"DIV", DIV, READ_WRITE, 0xFFF, UNDIVIDED, SLICES, STRIDE},
            {"TOP", TOP, READ_WRITE, 0xFFFF, 0xFFFF, SLICES, STRIDE},
            {"CSR", CSR, READ_WRITE, EN, 0, SLICES, STRIDE},
            {"CTR", CTR, READ_WRITE, 0xFFFF, 0, SLICES, STRIDE},
            {0},
        },
    .read = read_register,
    .written = written,
};

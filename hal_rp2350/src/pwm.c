/* The PWM slices. Each takes a new period and duty as its counter wraps, so no pulse is cut. */
#include "chip.h"

#include <pawl/port/peripherals.h>

typedef volatile struct {
    uint32_t control, divider, count, compare, top;
} slice_registers;

#define SLICES ((slice_registers *)0x400A8000)

enum { ON = 1, COMPARE_BITS = 16 };
_Static_assert((int)PAWL_PWM_CLOCK_HZ == SYSTEM_HZ, "the slices count the system's clock");

void pawl_port_pwm_set(unsigned pin, pawl_pwm_timing timing, uint32_t high_counts)
{
    static uint32_t connected_pins;
    if (!connected_pins) {
        pawl_chip_restart(BLOCK_PWM);
    }
    slice_registers *slice = &SLICES[pawl_pwm_channel(pin) / 2];
    const unsigned shift = pin % 2 * COMPARE_BITS;
    slice->divider = timing.divider;
    slice->top = timing.period - 1U;
    slice->compare = (slice->compare & ~((uint32_t)UINT16_MAX << shift)) | high_counts << shift;
    if (!(connected_pins >> pin & 1U)) {
        connected_pins |= 1U << pin;
        slice->control = ON;
        pawl_pin_connect(pin, FUNCTION_PWM, PAWL_PULL_NONE);
    }
}

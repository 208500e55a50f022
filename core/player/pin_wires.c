/* What lies on a single pin: those who drive it from outside, a voltage, or PWM. */
#include "fitting.h"

#include <pawl/adc.h>
#include <pawl/harness/floating.h>

pawl_floating pawl_floating_inputs;

static struct {
    uint64_t drivers[PAWL_PIN_COUNT][2]; /* For low and for high: a bit for each part. */
    int32_t microvolts[PAWL_PIN_COUNT];
    uint32_t analog_pins, pwm_pins;
} wires;

void pawl_pin_wires_list_state(pawl_state_lister *add)
{
    add(&wires, sizeof wires);
}

void pawl_drive_pin_as(unsigned part, unsigned pin, unsigned level)
{
    uint64_t *drivers = wires.drivers[pin];
    const uint64_t own = UINT64_C(1) << part;
    const uint64_t kept = part ? ~(own | 1) : 0;
    pawl_harness_touch(NULL);
    drivers[0] &= kept;
    drivers[1] &= kept;
    if (level != PAWL_LEVEL_FLOATING) {
        drivers[level] |= own;
        pawl_player_pin_claimed(pin);
    }
    if (drivers[0] && drivers[1]) {
        pawl_fitting_fail(pawl_fitting_at(part), "and another drive one pin to opposite levels");
    }
    if (level != PAWL_LEVEL_FLOATING && wires.pwm_pins >> pin & 1U) {
        pawl_fail(PAWL_FAULT_MISUSE, PAWL_SHORT_CIRCUIT, NULL, NULL);
    }
    pawl_harness_drive_pin(pin, drivers[0] ? 0 : drivers[1] ? 1 : PAWL_LEVEL_FLOATING);
}

void pawl_analog_wire_drive(unsigned pin, int32_t microvolts)
{
    wires.analog_pins |= 1U << pin;
    wires.microvolts[pin] = microvolts;
}

uint16_t pawl_analog_wire_sample(unsigned pin)
{
    if (!(wires.analog_pins >> pin & 1U)) {
        return wires.drivers[pin][1] ? PAWL_ADC_MAX : 0;
    }
    const uint64_t microvolts = wires.microvolts[pin] < 0 ? 0 : (uint64_t)wires.microvolts[pin];
    const uint64_t reference = PAWL_ADC_REFERENCE_MV * UINT64_C(1000);
    return (uint16_t)pawl_min_us((microvolts * (PAWL_ADC_MAX + 1) + reference / 2) / reference,
                                 PAWL_ADC_MAX);
}

/* A rate of 0 ends it. */
static void modulate(unsigned pin, uint64_t millihertz, uint32_t duty_ppm)
{
    pawl_harness_touch(NULL);
    wires.pwm_pins = (wires.pwm_pins & ~(1U << pin)) | (uint32_t)(millihertz != 0) << pin;
    pawl_player_pin_claimed(pin);
    pawl_trace_record(PAWL_EVENT_PWM, millihertz << 8 | pin, duty_ppm);
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->kind->pwm_changed) {
            fitting->kind->pwm_changed(&fitting->part, pin, (uint32_t)((millihertz + 500) / 1000),
                                       duty_ppm);
            pawl_fitting_settle(fitting);
        }
    }
}

void pawl_pwm_wire_set(unsigned pin, uint32_t divider, uint32_t period, uint32_t high_counts)
{
    if (!divider) {
        modulate(pin, 0, 0);
        return;
    }
    if (wires.drivers[pin][0] | wires.drivers[pin][1]) {
        pawl_fail(PAWL_FAULT_MISUSE, PAWL_SHORT_CIRCUIT, NULL, NULL);
    }
    const uint64_t sixteenths = (uint64_t)divider * period;
    modulate(pin, (UINT64_C(16000) * PAWL_PWM_CLOCK_HZ + sixteenths / 2) / sixteenths,
             (uint32_t)((pawl_min_us(high_counts, period) * PAWL_FULL_DUTY + period / 2) / period));
}

void pawl_pwm_wires_reset(void)
{
    while (wires.pwm_pins) {
        modulate((unsigned)__builtin_ctz(wires.pwm_pins), 0, 0);
    }
}

#include "bus.h"

#include <pawl/adc.h>

/* Until a waiter has its turn, its `amount` is its pin. */
static pawl_turns turns;
static uint32_t claimed_pins;

pawl_analog pawl_adc_claim(unsigned pin, const pawl_site *site)
{
    if (!pawl_adc_has_pin(pin)) {
        PAWL_MISUSE(PAWL_ANALOG_PINS, site);
    }
    pawl_claim_pin(pin, site);
    const uint32_t state = pawl_critical_enter();
    claimed_pins |= 1U << pin;
    pawl_port_adc_connect(pin);
    pawl_critical_exit(state);
    return (pawl_analog){(uint8_t)pin};
}

static void begin_next(void)
{
    const pawl_waiter *waiter = pawl_turns_next(&turns);
    if (waiter) {
        pawl_port_adc_run(waiter->amount);
    }
}

pawl_status pawl_adc_read_start(pawl_waiter *waiter, pawl_analog input, uint16_t *sample)
{
    PAWL_REQUIRE(input.pin < PAWL_PIN_COUNT && claimed_pins >> input.pin & 1U,
                 "this pin is not claimed; see pawl_adc_input");
    pawl_require_lasting(sample);
    pawl_wait_begin(waiter);
    waiter->destination = sample;
    waiter->amount = input.pin;
    const pawl_status parked = pawl_park(&turns.waiters, waiter);
    begin_next();
    return parked;
}

void pawl_adc_done(uint16_t sample)
{
    pawl_port_mask();
    if (turns.current.first) {
        *(uint16_t *)turns.current.first->destination = sample;
    }
    pawl_turns_end(&turns, PAWL_IO_OK);
    begin_next();
    pawl_port_unmask();
}

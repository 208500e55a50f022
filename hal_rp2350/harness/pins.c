/* The scenario's side of the pins. It needs no wiring: a pin's overrides drive its own pad, and the
   level comes back through the real input and edge detector. */
#include "board.h"

#include <pawl/harness/stuck_pins.h>
#include <pawl/harness/trace.h>

enum {
    /* For the pad, the input's synchroniser and the way to the NVIC. */
    SETTLE_CYCLES = CYCLES_PER_US / 2,
};

static uint32_t recorded_levels;
static pawl_stuck_pins stuck;

static bool bit(uint32_t bits, unsigned pin)
{
    return bits >> pin & 1U;
}

static PAWL_ON_MAIN_STACK(record, unsigned pin)
{
    const uint32_t forced = IO_BANK->pins[pin].control & OVERRIDE_FIELDS;
    /* The override wins inside the chip, so no current flows. */
    if (forced && bit(SIO->drive.value, pin) &&
        bit(SIO->out.value, pin) != (forced == FORCE_HIGH)) {
        pawl_fail(PAWL_FAULT_MISUSE, PAWL_SHORT_CIRCUIT, NULL, NULL);
    }
    pawl_spin_cycles(SETTLE_CYCLES);
    if (bit(SIO->in ^ recorded_levels, pin)) {
        recorded_levels ^= 1U << pin;
        pawl_trace_record(PAWL_EVENT_PIN, pin, bit(recorded_levels, pin));
    }
}

uint32_t pawl_hook_before_pin(unsigned pin)
{
    const uint32_t state = pawl_device_pause();
    pawl_board_link_spare_pin(pin);
    return state;
}

void pawl_hook_after_pin(unsigned pin, uint32_t state)
{
    pawl_player_pin_claimed(pin);
    pawl_stuck_pins_claim(&stuck, pin, !bit(SIO->drive.value, pin) && !(PADS[pin] & PAD_PULL_UP));
    record(pin);
    pawl_device_resume(state);
}

void pawl_hook_pin_read(unsigned pin)
{
    pawl_stuck_pins_read(&stuck, pin);
}

static void force(unsigned pin, uint32_t overrides)
{
    WRITE_FIELD(IO_BANK->pins[pin].control, OVERRIDE_FIELDS, overrides);
}

/* A pull takes microseconds, so the pin is first driven to where it leads. Only an unclaimed pin
   falls here: its input is on for the harness alone, and erratum E9 spares one that is off. */
static void let_go(unsigned pin)
{
    if (!bit(SIO->drive.value, pin)) {
        force(pin, PADS[pin] & PAD_PULL_UP ? FORCE_HIGH : FORCE_LOW);
        pawl_spin_cycles(SETTLE_CYCLES);
    }
    force(pin, 0);
}

void pawl_harness_drive_pin(unsigned pin, unsigned level)
{
    const uint32_t state = pawl_hook_before_pin(pin);
    /* ISO would not tell an unused pad: once cleared, it stays so until the power goes. */
    if (!(PADS[pin] & PAD_INPUT)) {
        pawl_pin_connect(pin, FUNCTION_SIO, PAWL_PULL_DOWN);
    }
    if (pawl_stuck_pins_drive(&stuck, pin, level, bit(recorded_levels, pin),
                              pawl_pin_listened_edges(pin))) {
        force(pin, 0); /* It is not looked at, so that every stepping gives the same trace. */
    } else if (level == PAWL_LEVEL_FLOATING) {
        let_go(pin);
        record(pin);
    } else {
        force(pin, level ? FORCE_HIGH : FORCE_LOW);
        record(pin);
    }
    pawl_device_resume(state);
}

/* For a target of <pawl/harness/harness.h>: what becomes of an input that the scenario lets go of
   while it is high. With no pull, nothing brings it low. With the pull-down it falls on most chips,
   but under erratum E9 not on an RP2350 A2. So it stays high, and firmware that could tell fails.
 */
#pragma once

#include <pawl/gpio.h>
#include <pawl/harness/harness.h>

/* A bit for each pin. */
typedef struct {
    uint32_t can_stick, is_stuck;
} pawl_stuck_pins;

static inline void pawl_stuck_pins_fail(void)
{
    pawl_fail(PAWL_FAULT_MISUSE,
              "a released input stays high, even against the pull-down (RP2350 erratum E9); "
              "use the pull-up, or `set-pin` to 0 if the board has a resistor to ground",
              NULL, NULL);
}

/* The firmware has set the pin up. */
static inline void pawl_stuck_pins_claim(pawl_stuck_pins *pins, unsigned pin,
                                         bool is_input_without_pull_up)
{
    pins->can_stick = (pins->can_stick & ~(1U << pin)) | (uint32_t)is_input_without_pull_up << pin;
    pins->is_stuck &= ~(1U << pin);
}

/* The scenario is about to give the pin this level. Returns whether the pin sticks instead. */
static inline bool pawl_stuck_pins_drive(pawl_stuck_pins *pins, unsigned pin, unsigned level,
                                         bool is_high, unsigned listened_edges)
{
    const uint32_t bit = 1U << pin;
    const bool sticks = level == PAWL_LEVEL_FLOATING && is_high && pins->can_stick & bit;
    const unsigned lost_edge = sticks                               ? PAWL_FALLING
                               : level == 1 && pins->is_stuck & bit ? PAWL_RISING
                                                                    : 0;
    if (lost_edge & listened_edges) {
        pawl_stuck_pins_fail();
    }
    pins->is_stuck = sticks ? pins->is_stuck | bit : pins->is_stuck & ~bit;
    return sticks;
}

static inline void pawl_stuck_pins_read(const pawl_stuck_pins *pins, unsigned pin)
{
    if (pins->is_stuck >> pin & 1U) {
        pawl_stuck_pins_fail();
    }
}

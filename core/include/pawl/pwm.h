/* Pulse-width modulation, the same on every target. A pin has one owner. Nothing here waits, and
   all of it is safe in handlers. */
#pragma once

#include <pawl/check.h>

PAWL_BEGIN_DECLS

typedef struct {
    uint8_t pin;
} pawl_pwm;

/* Claims a pin, which stays low until it is given a duty. The rate is 10 Hz to 10 MHz. Two pins
   that share a counter must have the same rate. */
#define pawl_pwm_output(pin, hz) pawl_pwm_claim(pin, hz, PAWL_CALLER("pawl_pwm_output"))

/* From its next period on, the pin is high for `part` of `whole`. That is at most 65535. */
void pawl_pwm_set(pawl_pwm output, uint32_t part, uint32_t whole);

/* A pin that shares the counter gets this rate too. Each keeps its duty. */
void pawl_pwm_set_rate(pawl_pwm output, uint32_t hz);

pawl_pwm pawl_pwm_claim(unsigned pin, uint32_t hz, const pawl_site *site);

PAWL_END_DECLS

/* Analog inputs, the same on every target. A pin has one owner. All share one converter, and take
   turns at it by priority and then by arrival. A cancelled read stores nothing. */
#pragma once

#include <pawl/io.h>

PAWL_BEGIN_DECLS

enum { PAWL_ADC_MAX = 4095, PAWL_ADC_REFERENCE_MV = 3300 };

typedef struct {
    uint8_t pin;
} pawl_analog;

/* Claims a pin. */
#define pawl_adc_input(pin) pawl_adc_claim(pin, PAWL_CALLER("pawl_adc_input"))

/* Awaitable: one sample, from 0 to PAWL_ADC_MAX, into a uint16_t. It takes 2 us. */
#define pawl_adc_read(input, sample) pawl_adc_read_start(PAWL_WAITER, input, sample)

static inline uint32_t pawl_adc_millivolts(uint16_t sample)
{
    return ((uint32_t)sample * PAWL_ADC_REFERENCE_MV + PAWL_ADC_MAX / 2) / (PAWL_ADC_MAX + 1);
}

pawl_analog pawl_adc_claim(unsigned pin, const pawl_site *site);
pawl_status pawl_adc_read_start(pawl_waiter *waiter, pawl_analog input, uint16_t *sample);

PAWL_END_DECLS

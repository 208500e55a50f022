/* The ADC. Only its FIFO can interrupt, so each sample goes through that. */
#include "chip.h"

#include <pawl/port/peripherals.h>

typedef volatile struct {
    uint32_t control, result, fifo_control, fifo, divider, raised, enabled, forced, status;
} adc_registers;

#define ADC ((adc_registers *)0x400A0000)

enum {
    ON = 1 << 0,
    START_ONCE = 1 << 2,
    IS_READY = 1 << 8,
    INPUT_SHIFT = 12,
    FIFO_ON = 1 << 0,
    FROM_ONE_SAMPLE = 1 << 24,
    ON_SAMPLE = 1,
};

void pawl_port_adc_connect(unsigned pin)
{
    static bool is_started;
    if (!is_started) {
        is_started = true;
        pawl_clocks_start_adc();
        pawl_chip_restart(BLOCK_ADC);
        ADC->control = ON;
        while (!(ADC->control & IS_READY)) {
        }
        ADC->fifo_control = FIFO_ON | FROM_ONE_SAMPLE;
        ADC->enabled = ON_SAMPLE;
    }
    /* A pull, or the digital input's leak, would shift the level. */
    PADS[pin] = PAD_OUTPUT_OFF;
}

void pawl_port_adc_run(unsigned pin)
{
    ADC->control = ON | (pin - PAWL_FIRST_ANALOG_PIN) << INPUT_SHIFT;
    SET_BITS(ADC->control, START_ONCE);
}

void pawl_adc_interrupt(void)
{
    if (ADC->status) {
        pawl_adc_done((uint16_t)ADC->fifo);
    }
}

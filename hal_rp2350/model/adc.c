/* The ADC, for single conversions of its four pins. */
#include "fifo.h"
#include "model.h"

#include <pawl/harness/parts.h>

enum { CS = 0, RESULT = 4, FCS = 8, FIFO = 0xC, INTE = 0x18, INTS = 0x20 };
enum { EN = 1 << 0, START_ONCE = 1 << 2, READY = 1 << 8, AINSEL_SHIFT = 12 };
enum { FIFO_ON = 1, THRESH_SHIFT = 24, DEPTH = 8, CONVERSION_CYCLES = 96, CLOCK_HZ = 48000000 };

static bool interrupts(void)
{
    return REG(&adc, INTE) && chip.adc.samples.count >= REG(&adc, FCS) >> THRESH_SHIFT;
}

/* It is busy while it converts, and as long again as it powers up. */
void adc_finish(unsigned index G_GNUC_UNUSED)
{
    if (chip.adc.pin) {
        REG(&adc, RESULT) = pawl_analog_wire_sample(chip.adc.pin);
        if (REG(&adc, FCS) & FIFO_ON && chip.adc.samples.count < DEPTH) {
            fifo_push(&chip.adc.samples, (uint16_t)REG(&adc, RESULT));
        }
    }
    chip.adc.pin = 0;
    irq_set_level(IRQ_ADC, interrupts());
}

static void reset(block *self G_GNUC_UNUSED)
{
    event_cancel(EVENT_ADC);
    chip.adc = (adc_state){0};
    irq_set_level(IRQ_ADC, false);
}

static uint32_t read_register(block *self, uint32_t offset)
{
    if (offset == CS) {
        return REG(self, CS) | (REG(self, CS) & EN && !event_is_scheduled(EVENT_ADC) ? READY : 0);
    }
    if (offset != FIFO) {
        return offset == INTS ? interrupts() : REG(self, offset);
    }
    require(chip.adc.samples.count, "ADC FIFO is read while it is empty");
    const uint16_t sample = chip.adc.samples.count ? fifo_pop(&chip.adc.samples) : 0;
    irq_set_level(IRQ_ADC, interrupts());
    return sample;
}

static void written(block *self, uint32_t offset, uint32_t before)
{
    const bool starts = offset == CS && REG(self, CS) & START_ONCE;
    if (starts) {
        require(before & EN && !event_is_scheduled(EVENT_ADC),
                "the ADC is started before it is ready");
        chip.adc.pin = (uint16_t)(PAWL_FIRST_ANALOG_PIN + (REG(self, CS) >> AINSEL_SHIFT));
        pins_require_analog(chip.adc.pin);
    }
    if (starts || (offset == CS && REG(self, CS) & ~before & EN)) {
        require(chip.rates.adc == CLOCK_HZ, "the ADC runs from %u kHz, and not from 48 MHz",
                (unsigned)(chip.rates.adc / 1000));
        event_schedule(EVENT_ADC, CONVERSION_CYCLES * PS_PER_SECOND / CLOCK_HZ);
    }
    REG(self, CS) &= ~(uint32_t)(START_ONCE | READY);
    irq_set_level(IRQ_ADC, interrupts());
}

block adc = {
    .name = "ADC",
    .base = 0x400A0000,
    STORED_IN(chip.registers.adc),
    .reset_bit = RESET_ADC,
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"CS", CS, READ_WRITE, EN | START_ONCE | READY | 3 << AINSEL_SHIFT},
            {"RESULT", RESULT, READ_ONLY},
            {"FCS", FCS, READ_WRITE, FIFO_ON | 0xF << THRESH_SHIFT},
            {"FIFO", FIFO, READ_ONLY},
            {"INTE", INTE, READ_WRITE, 1},
            {"INTS", INTS, READ_ONLY},
            {0},
        },
    .reset = reset,
    .read = read_register,
    .written = written,
};

/* The hardware's events, in the order in which they are due. */
#include "usb.h"

static void tell_outside(unsigned index G_GNUC_UNUSED)
{
    outside->plan_came();
}

/* In the order of their numbers. A handler is told which of its run of events has come. */
static const struct {
    event first;
    event_handler *fire;
} handlers[] = {
    {EVENT_OUTSIDE, tell_outside},
    {EVENT_RESETS_DONE, resets_finish},
    {EVENT_CRYSTAL_STABLE, crystal_stabilise},
    {EVENT_PLL_LOCK, pll_lock},
    {EVENT_ALARM, timer_reach_alarm},
    {EVENT_WATCHDOG, watchdog_bite},
    {EVENT_INPUT_CHANGE, pins_take_change},
    {EVENT_UART_SENT, uart_finish_byte},
    {EVENT_UART_TIMEOUT, uart_time_out},
    {EVENT_WIRE_BYTE, uart_take_from_wire},
    {EVENT_DMA_BURST, dma_run_burst},
    {EVENT_USB_TRANSACTION, usb_host_transact},
    {EVENT_USB_TIMEOUT, usb_host_give_up},
    {EVENT_PARTS, parts_serve},
    {EVENT_I2C, i2c_step},
    {EVENT_SPI, spi_step},
    {EVENT_ADC, adc_finish},
    {EVENT_PWM, pwm_tell},
};

static events_state *const events = &chip.events;

bool event_is_scheduled(event planned)
{
    return events->due_ps[planned] != 0;
}

void event_cancel(event planned)
{
    if (!event_is_scheduled(planned)) {
        return;
    }
    events->due_ps[planned] = 0;
    uint8_t carried = 0;
    unsigned place = events->count--;
    do {
        const uint8_t next = events->order[--place];
        events->order[place] = carried;
        carried = next;
    } while (carried != planned);
}

void event_schedule(event planned, uint64_t delay_ps)
{
    const uint64_t due_ps = chip.now_ps + MAX(delay_ps, 1);
    event_cancel(planned);
    unsigned place = events->count++;
    for (; place && events->due_ps[events->order[place - 1]] <= due_ps; place--) {
        events->order[place] = events->order[place - 1];
    }
    events->order[place] = (uint8_t)planned;
    events->due_ps[planned] = due_ps;
}

uint64_t events_next_ps(void)
{
    return events->count ? events->due_ps[events->order[events->count - 1]] : NEVER;
}

void event_hasten(event planned)
{
    if (event_is_scheduled(planned)) {
        size_t row = G_N_ELEMENTS(handlers) - 1;
        while (handlers[row].first > planned) {
            row--;
        }
        event_cancel(planned);
        handlers[row].fire(planned - handlers[row].first);
    }
}

void time_pass_until(uint64_t time_ps)
{
    while (events_next_ps() <= time_ps) {
        chip.now_ps = events_next_ps();
        event_hasten(events->order[events->count - 1]);
    }
    chip.now_ps = MAX(chip.now_ps, time_ps);
}

void time_wind_back(void)
{
    enum { SECONDS = 1 << 20 };
    const uint64_t span_ps = SECONDS * PS_PER_SECOND;
    if (chip.now_ps <= span_ps) {
        return;
    }
    chip.past_seconds += SECONDS;
    chip.now_ps -= span_ps;
    for (unsigned i = 0; i < events->count; i++) {
        events->due_ps[events->order[i]] -= span_ps;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(chip.timers); i++) {
        chip.timers[i].offset += (uint64_t)chip.timers[i].hz * SECONDS;
    }
}

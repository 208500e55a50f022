/* A sensor node that uses a little of everything. A ticker samples, and a handler delivers the
   result. A filter takes samples or commands, with a timeout, and updates shared state under a
   mutex. Each fourth sample goes through a bus transfer, an async function with a timeout. A
   supervisor waits for flags or its own ticker. An operation is a sample. */
#include <pawl/pawl.h>

#include <stdlib.h>

enum { ADC_LINE, SAMPLED = 1, SENT = 2, BATCH = 4 };

static PAWL_SIGNAL(uint16_t) converted;
static PAWL_CHANNEL(uint16_t, 4) samples;
static PAWL_CHANNEL(uint8_t, 2) commands;
static PAWL_CHANNEL(uint32_t, 2) reports;
static pawl_semaphore bus = {.permits = 1};
static pawl_mutex lock;
static pawl_flags progress;
static uint32_t sum, filtered, sent;

static void adc_handler(void)
{
    pawl_signal_set(&converted, 3);
}

PAWL_TASK(sampler, {
    PAWL_BRANCHES(2) limit;
    pawl_ticker ticker;
    uint16_t sample;
})
{
    for (self->ticker = pawl_ticker_every(pawl_ms(1));;) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        pawl_irq_pend(ADC_LINE);
        PAWL_AWAIT(
            pawl_within(&self->limit, pawl_us(200), pawl_signal_wait(&converted, &self->sample)));
        PAWL_AWAIT(pawl_channel_send(&samples, self->sample));
    }
}
PAWL_END

PAWL_TASK(filter, {
    PAWL_BRANCHES(3) race;
    uint16_t sample;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_select(&self->race, pawl_channel_receive(&commands, NULL),
                               pawl_channel_receive(&samples, &self->sample),
                               pawl_sleep(pawl_ms(10))));
        PAWL_ASSERT(pawl_winner(&self->race) == 1);
        PAWL_AWAIT(pawl_mutex_lock(&lock));
        sum += self->sample;
        pawl_mutex_unlock(&lock);
        pawl_flags_set(&progress, SAMPLED);
        if (++filtered % BATCH == 0) {
            PAWL_AWAIT(pawl_channel_send(&reports, sum));
        }
    }
}
PAWL_END

PAWL_ASYNC(transfer, {})
{
    PAWL_AWAIT(pawl_semaphore_acquire(&bus, 1));
    PAWL_AWAIT(pawl_sleep(pawl_us(300)));
    pawl_semaphore_release(&bus, 1);
}
PAWL_END

PAWL_TASK(reporter, {
    PAWL_BRANCHES(2) limit;
    transfer_frame transfer;
    uint32_t report;
})
{
    while (sent < OPERATIONS / BATCH) {
        PAWL_AWAIT(pawl_channel_receive(&reports, &self->report));
        PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(2), pawl_call(transfer, &self->transfer)));
        sent += !pawl_timed_out(&self->limit);
        pawl_flags_set(&progress, SENT);
    }
    exit(self->report != 3 * OPERATIONS);
}
PAWL_END

PAWL_TASK(supervisor, {
    PAWL_BRANCHES(2) race;
    pawl_ticker ticker;
    pawl_flags_result seen;
})
{
    for (self->ticker = pawl_ticker_every(pawl_ms(8));;) {
        PAWL_AWAIT(pawl_select(&self->race,
                               pawl_flags_wait_all(&progress, SAMPLED | SENT, &self->seen),
                               pawl_ticker_next(&self->ticker)));
    }
}
PAWL_END

int main(void)
{
    pawl_irq_attach(ADC_LINE, adc_handler, 1);
    pawl_irq_enable(ADC_LINE);
    pawl_spawn(sampler, 3);
    pawl_spawn(filter, 2);
    pawl_spawn(reporter, 1);
    pawl_spawn(supervisor, 0);
    pawl_run();
    return 1;
}

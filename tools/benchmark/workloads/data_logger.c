/* A larger search: a data logger with 20 KiB of state, three nested handlers, three tasks and two
   timers. Each handler fires FIRINGS times, at any moment, and any alarm may ring while
   code runs. */
#include <pawl/pawl.h>
#include <pawl/test.h>

#include <string.h>

#ifndef FIRINGS
#define FIRINGS 2
#endif

enum { ADC_LINE, UART_LINE, FAULT_LINE };
enum { RECORDS = 512, BINS = 1024, RING_SIZE = 256, FLUSHES = 2 };

typedef struct {
    uint32_t sequence;
    uint32_t samples[6];
    uint32_t checksum;
} record;

static record journal[RECORDS];
static uint32_t histogram[BINS];
static uint32_t journal_length, commands_run, flushes;

static PAWL_CHANNEL(uint32_t, 4) samples;
static PAWL_SIGNAL(bool) bytes_arrived;
static volatile uint32_t faults;

static volatile struct {
    uint8_t bytes[RING_SIZE];
    uint32_t writes, reads;
} ring;

static void adc_handler(void)
{
    static uint32_t conversions;
    PAWL_ASSERT(pawl_channel_try_send(&samples, 37 * ++conversions));
}

static void uart_handler(void)
{
    ring.bytes[ring.writes % RING_SIZE] = (uint8_t)('a' + ring.writes);
    ring.writes++;
    pawl_signal_set(&bytes_arrived, true);
}

static void fault_handler(void)
{
    faults++;
}

static void append_record(uint32_t sample)
{
    record entry = {.sequence = journal_length, .samples = {sample}, .checksum = ~sample};
    memcpy(&journal[journal_length++], &entry, sizeof entry);
    histogram[sample % BINS]++;
}

PAWL_TASK(logger, { uint32_t sample; })
{
    while (journal_length < FIRINGS) {
        PAWL_AWAIT(pawl_channel_receive(&samples, &self->sample));
        append_record(self->sample);
    }
}
PAWL_END

PAWL_TASK(console, {})
{
    while (commands_run < FIRINGS) {
        PAWL_AWAIT(pawl_signal_wait(&bytes_arrived, NULL));
        for (; ring.reads != ring.writes; ring.reads++) {
            PAWL_ASSERT(ring.bytes[ring.reads % RING_SIZE] == 'a' + commands_run++);
        }
    }
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));
}
PAWL_END

PAWL_TASK(flusher, { pawl_ticker ticker; })
{
    for (self->ticker = pawl_ticker_every(pawl_ms(10)); flushes < FLUSHES; flushes++) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        for (uint32_t i = 0; i < journal_length; i++) {
            PAWL_ASSERT(journal[i].checksum == ~journal[i].samples[0]);
        }
        PAWL_ASSERT(faults <= FIRINGS);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(logger, 2);
    pawl_spawn(console, 1);
    pawl_spawn(flusher, 1);
    pawl_irq_attach(ADC_LINE, adc_handler, 1);
    pawl_irq_attach(UART_LINE, uart_handler, 2);
    pawl_irq_attach(FAULT_LINE, fault_handler, 3);
    for (unsigned line = ADC_LINE; line <= FAULT_LINE; line++) {
        pawl_irq_enable(line);
        pawl_test_irq(line, FIRINGS);
    }
    pawl_run();
    return journal_length != FIRINGS || commands_run != FIRINGS;
}

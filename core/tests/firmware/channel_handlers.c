/* Values pass from a handler through a task to another handler, at any moment, and none is lost,
   repeated or torn. */
#include "support.h"

enum { VALUES = 100, SOURCE_LINE = 0, SINK_LINE = 1 };

typedef struct {
    uint32_t number, inverse;
} sample;

static PAWL_CHANNEL(sample, 3) inbound;
static PAWL_CHANNEL(uint32_t, 2) outbound;
static volatile uint32_t sent, received;

/* Each handler asks for its next firing, so that a refused attempt is made again. */
static void source(void)
{
    sent += pawl_channel_try_send(&inbound, ((sample){sent, ~sent}));
    pawl_test_irq(SOURCE_LINE, sent < VALUES);
}

static void sink(void)
{
    uint32_t number;
    if (pawl_channel_try_receive(&outbound, &number)) {
        PAWL_ASSERT(number == received);
        received++;
    }
    pawl_test_irq(SINK_LINE, received < VALUES);
}

PAWL_TASK(relay, {
    uint32_t count;
    sample value;
})
{
    for (; self->count < VALUES; self->count++) {
        PAWL_AWAIT(pawl_channel_receive(&inbound, &self->value));
        PAWL_ASSERT(self->value.number == self->count && self->value.inverse == ~self->count);
        PAWL_AWAIT(pawl_channel_send(&outbound, self->value.number));
    }
}
PAWL_END

int main(void)
{
    start_line(SOURCE_LINE, source, 1);
    start_line(SINK_LINE, sink, 2);
    pawl_test_irq(SOURCE_LINE, 1);
    pawl_test_irq(SINK_LINE, 1);
    pawl_spawn(relay, 1);
    pawl_run();
    while (received < VALUES) {
    }
    PAWL_ASSERT(sent == VALUES);
}

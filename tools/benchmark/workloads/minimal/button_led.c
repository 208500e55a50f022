/* The button and LED example as the peers built it, with a signal from the edge's interrupt and
   a register for the LED. ONE_MORE_TASK adds a task that loops on a sleep. */
#include "board.h"

#include <pawl/pawl.h>

static PAWL_SIGNAL(bool) edge;
static PAWL_CHANNEL(uint32_t, 1) presses;

void button_handler(void)
{
    pawl_signal_set(&edge, true);
}

PAWL_TASK(counter, { uint32_t count; })
{
    for (;;) {
        PAWL_AWAIT(pawl_signal_wait(&edge, NULL));
        PAWL_AWAIT(pawl_channel_send(&presses, ++self->count));
        PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
    }
}
PAWL_END

PAWL_TASK(blinker, { unsigned edges; })
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&presses, NULL));
        for (self->edges = 1; self->edges <= 6; self->edges++) {
            LED = self->edges % 2;
            PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
        }
    }
}
PAWL_END

#ifdef ONE_MORE_TASK
PAWL_TASK(sleeper, {})
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
    }
}
PAWL_END
#endif

#ifdef PROVE
#include "../semihosting.h"

/* Presses twice, and samples the LED in the middle of each phase. */
PAWL_TASK(prover, { unsigned phase; })
{
    for (; self->phase < 16; self->phase++) {
        if (self->phase % 8 == 0) {
            pawl_nvic_write(PAWL_NVIC_PENDING, BUTTON_IRQ);
        }
        PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
        if (LED != (self->phase % 8 < 6 && self->phase % 2 == 0)) {
            end_emulation(false);
        }
        PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
    }
    end_emulation(counter_slots[0].fields.count == 2);
}
PAWL_END
#endif

int main(void)
{
    pawl_spawn(counter, 1);
    pawl_spawn(blinker, 1);
#ifdef ONE_MORE_TASK
    pawl_spawn(sleeper, 1);
#endif
#ifdef PROVE
    pawl_spawn(prover, 1);
#endif
    pawl_nvic_write(PAWL_NVIC_ENABLE, BUTTON_IRQ);
    pawl_run();
}

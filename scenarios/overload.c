/* A periodic task that misses its deadlines while a button keeps the processor busy, counts the
   misses, and then finds its phase again. */
#include <pawl/pawl.h>

#include <inttypes.h>
#include <stdio.h>

enum { BUTTON_PIN = 16, HEARTBEAT_PIN = 25 };

PAWL_TASK(sampler, {
    pawl_output heartbeat;
    pawl_ticker ticker;
    uint32_t reported;
})
{
    self->ticker = pawl_ticker_with(pawl_ms(10), PAWL_SKIP);
    for (;;) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        pawl_gpio_toggle(self->heartbeat);
        if (self->reported != self->ticker.missed) {
            self->reported = self->ticker.missed;
            printf("missed %" PRIu32 "\n", self->reported);
        }
    }
}
PAWL_END

PAWL_TASK(load, { pawl_input button; })
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->button, PAWL_FALLING));
        pawl_work(pawl_ms(40));
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(sampler, 2, .heartbeat = pawl_gpio_output(HEARTBEAT_PIN, false));
    pawl_spawn(load, 1, .button = pawl_gpio_input(BUTTON_PIN, PAWL_PULL_UP));
    pawl_run();
}

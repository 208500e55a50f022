/* The reference firmware: each press of a button is counted, printed and answered with blinks. */
#include <pawl/pawl.h>

#include <inttypes.h>
#include <stdio.h>

enum { BUTTON_PIN = 16, LED_PIN = 25 };

static PAWL_CHANNEL(uint32_t, 1) presses;

PAWL_TASK(counter, {
    pawl_input button;
    uint32_t count;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->button, PAWL_FALLING));
        PAWL_AWAIT(pawl_channel_send(&presses, ++self->count));
        PAWL_AWAIT(pawl_sleep(pawl_ms(50))); /* Deaf to the bounces. */
    }
}
PAWL_END

PAWL_TASK(blinker, {
    pawl_output led;
    uint32_t count;
    unsigned blinks;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&presses, &self->count));
        printf("count %" PRIu32 "\n", self->count);
        for (self->blinks = 0; self->blinks < 3; self->blinks++) {
            pawl_gpio_write(self->led, true);
            PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
            pawl_gpio_write(self->led, false);
            PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
        }
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(counter, 1, .button = pawl_gpio_input(BUTTON_PIN, PAWL_PULL_UP));
    pawl_spawn(blinker, 1, .led = pawl_gpio_output(LED_PIN, false));
    pawl_run();
}

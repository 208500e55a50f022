/* Sensor, filter and storage, joined by channels. While storage stalls the channels fill, and the
   sensor is held up in turn, so no sample is lost. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { CARD_READY_PIN = 16, SAMPLING_PIN = 25 };

static PAWL_CHANNEL(int, 2) samples;
static PAWL_CHANNEL(int, 1) sums;

PAWL_TASK(sensor, {
    pawl_output sampling;
    int sample;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
        pawl_gpio_toggle(self->sampling);
        PAWL_AWAIT(pawl_channel_send(&samples, ++self->sample));
    }
}
PAWL_END

PAWL_TASK(filter, { int first, second; })
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&samples, &self->first));
        PAWL_AWAIT(pawl_channel_receive(&samples, &self->second));
        PAWL_AWAIT(pawl_channel_send(&sums, self->first + self->second));
    }
}
PAWL_END

PAWL_TASK(storage, {
    pawl_input card_ready;
    int sum;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&sums, &self->sum));
        PAWL_AWAIT(pawl_gpio_wait_level(self->card_ready, true));
        printf("stored %d\n", self->sum);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(sensor, 3, .sampling = pawl_gpio_output(SAMPLING_PIN, false));
    pawl_spawn(filter, 2);
    /* The card holds this line low while it is busy. */
    pawl_spawn(storage, 1, .card_ready = pawl_gpio_input(CARD_READY_PIN, PAWL_PULL_UP));
    pawl_run();
}

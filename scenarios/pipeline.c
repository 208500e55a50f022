/* Samples a pin ten times a second. An urgent task acts on each sample before it is logged. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { SENSOR_PIN = 16, ALARM_PIN = 25, LOGGERS = 2 };

static PAWL_SIGNAL(bool) latest;
static PAWL_CHANNEL(bool, 4) to_log;

PAWL_TASK(sampler, {
    pawl_input sensor;
    pawl_ticker ticker;
    bool level;
})
{
    self->ticker = pawl_ticker_every(pawl_ms(100));
    for (;;) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        self->level = !pawl_gpio_read(self->sensor); /* The sensor is active low. */
        PAWL_AWAIT(pawl_channel_send(&to_log, self->level));
        pawl_signal_set(&latest, self->level);
    }
}
PAWL_END

PAWL_TASK(guard, {
    pawl_output alarm;
    bool level;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_signal_wait(&latest, &self->level));
        pawl_gpio_write(self->alarm, self->level);
    }
}
PAWL_END

PAWL_TASK_POOL(logger, LOGGERS, { bool level; })
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&to_log, &self->level));
        printf("level %d\n", self->level);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(sampler, 2, .sensor = pawl_gpio_input(SENSOR_PIN, PAWL_PULL_UP));
    pawl_spawn(guard, 3, .alarm = pawl_gpio_output(ALARM_PIN, false));
    for (unsigned i = 0; i < LOGGERS; i++) {
        pawl_spawn(logger, 1);
    }
    pawl_run();
}

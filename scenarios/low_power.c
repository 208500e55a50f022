/* A beacon that keeps time on a 32,768 Hz counter, and starts a fast one only to time a press. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { BUTTON_PIN = 16, LED_PIN = 25 };
enum { DOZE, STANDBY };

/* They stand in for the chip's own counters, so that this runs on every target. */
PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768, .count = 0xFFF0, .depth = STANDBY);
PAWL_SOFT_COUNTER(fast, .bits = 16, .hertz = 1000000, .depth = DOZE);

static pawl_clock rtc, millis, stopwatch;

PAWL_TASK(beacon, {
    pawl_output led;
    pawl_clock_ticker ticker;
})
{
    pawl_clock_acquire(&millis);
    self->ticker = pawl_clock_ticker_with(&millis, 2500, PAWL_SKIP);
    for (;;) {
        PAWL_AWAIT(pawl_clock_ticker_next(&self->ticker));
        pawl_gpio_write(self->led, true);
        PAWL_AWAIT(pawl_clock_sleep(&millis, 20));
        pawl_gpio_write(self->led, false);
    }
}
PAWL_END

static const char *deepest_sleep(void)
{
    return pawl_idle_depth() >= STANDBY ? "standby" : "doze";
}

static unsigned tenths_since(pawl_tick start)
{
    const uint64_t ticks = pawl_ticks_between(start, pawl_clock_now(start.clock));
    return (unsigned)((pawl_in_ms(pawl_clock_duration_of(start.clock, ticks)) + 50) / 100);
}

PAWL_TASK(press_timer, {
    pawl_input button;
    pawl_tick pressed;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_level(self->button, false));
        pawl_clock_acquire(&stopwatch);
        self->pressed = pawl_clock_now(&stopwatch);
        printf("timing; may %s\n", deepest_sleep());

        PAWL_AWAIT(pawl_gpio_wait_level(self->button, true));
        printf("held for %u tenths", tenths_since(self->pressed));
        pawl_clock_release(&stopwatch);
        printf("; may %s\n", deepest_sleep());
    }
}
PAWL_END

int main(void)
{
    rtc = pawl_soft_counter_attach(crystal, 0, 5);
    millis = pawl_clock_at_rate(&rtc, 1000);
    stopwatch = pawl_soft_counter_attach(fast, 1, 5);

    pawl_spawn(beacon, 2, .led = pawl_gpio_output(LED_PIN, false));
    pawl_spawn(press_timer, 1, .button = pawl_gpio_input(BUTTON_PIN, PAWL_PULL_UP));
    pawl_run();
}

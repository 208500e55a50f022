/* A fan controller of twelve tasks on one executor, with two buttons and a command line.
   -DBUG=1 loses a tachometer pulse; -DBUG=2 sleeps through a press. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

enum { UP_PIN = 16, DOWN_PIN = 17, TACHO_PIN = 18, FAN_PIN = 2, LED_PIN = 25, ALARM_PIN = 3 };
enum { TACHO_LINE = 0, LEVEL_MAX = 5 };

static PAWL_CHANNEL(int, 4) nudges;
static PAWL_CHANNEL(unsigned, 4) raw_samples;
static PAWL_WATCH(unsigned) temperature;
static PAWL_SIGNAL(unsigned) changed;
static pawl_mutex bus;
static volatile unsigned pulses;
static unsigned level, revolutions, filtered, saved, uptime, refreshes;

static void on_tacho(void)
{
    pulses++;
}

PAWL_TASK(tachometer, { pawl_ticker period; })
{
    for (self->period = pawl_ticker_every(pawl_ms(250));;) {
        PAWL_AWAIT(pawl_ticker_next(&self->period));
#if BUG == 1
        revolutions += pulses;
        pulses = 0;
#else
        const uint32_t state = pawl_critical_enter();
        revolutions += pulses;
        pulses = 0;
        pawl_critical_exit(state);
#endif
    }
}
PAWL_END

PAWL_TASK_POOL(button, 2, {
    pawl_input pin;
    int step;
})
{
    for (;;) {
#if BUG == 2
        if (pawl_gpio_read(self->pin)) {
            PAWL_AWAIT(pawl_gpio_wait_edge(self->pin, PAWL_FALLING));
        }
#else
        PAWL_AWAIT(pawl_gpio_wait_level(self->pin, false));
#endif
        PAWL_AWAIT(pawl_channel_send(&nudges, self->step));
        PAWL_AWAIT(pawl_sleep(pawl_ms(20)));
        PAWL_AWAIT(pawl_gpio_wait_level(self->pin, true));
        PAWL_AWAIT(pawl_sleep(pawl_ms(20)));
    }
}
PAWL_END

PAWL_TASK(menu, { int step; })
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&nudges, &self->step));
        if (level + (unsigned)self->step <= LEVEL_MAX) {
            level += (unsigned)self->step;
        }
        pawl_signal_set(&changed, level);
        printf("level %u\n", level);
    }
}
PAWL_END

PAWL_TASK(console, {
    pawl_uart *uart;
    char line[16];
})
{
    for (;;) {
        PAWL_AWAIT(pawl_uart_read_line(self->uart, self->line, sizeof self->line));
        if (!strncmp(self->line, "up", 2)) {
            PAWL_AWAIT(pawl_channel_send(&nudges, 1));
        } else {
            printf("saved %u, turns %u\n", saved, revolutions);
        }
    }
}
PAWL_END

PAWL_TASK(sensor, { unsigned count; })
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(18)));
        PAWL_AWAIT(pawl_mutex_lock(&bus));
        PAWL_AWAIT(pawl_sleep(pawl_ms(2)));
        pawl_mutex_unlock(&bus);
        PAWL_AWAIT(pawl_channel_send(&raw_samples, 200 + self->count++ % 7));
    }
}
PAWL_END

PAWL_TASK(filter, { unsigned sample; })
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&raw_samples, &self->sample));
        filtered = (3 * filtered + self->sample) / 4;
        pawl_watch_set(&temperature, filtered);
    }
}
PAWL_END

PAWL_TASK(fan, { pawl_output pin; })
{
    for (;;) {
        pawl_gpio_write(self->pin, level != 0);
        PAWL_AWAIT(pawl_sleep(pawl_ms(1 + level)));
        pawl_gpio_write(self->pin, false);
        PAWL_AWAIT(pawl_sleep(pawl_ms(9 - level)));
    }
}
PAWL_END

PAWL_TASK(storage, { unsigned level; })
{
    for (;;) {
        PAWL_AWAIT(pawl_signal_wait(&changed, &self->level));
        PAWL_AWAIT(pawl_mutex_lock(&bus));
        PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
        saved = self->level;
        pawl_mutex_unlock(&bus);
    }
}
PAWL_END

PAWL_TASK(display, {})
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(33)));
        PAWL_AWAIT(pawl_mutex_lock(&bus));
        refreshes++;
        pawl_mutex_unlock(&bus);
    }
}
PAWL_END

PAWL_TASK(guard, {
    pawl_output alarm;
    pawl_watchdog *watchdog;
})
{
    self->watchdog = pawl_watchdog_start(pawl_seconds(1));
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
        pawl_gpio_write(self->alarm, filtered > 300);
        pawl_watchdog_feed(self->watchdog);
    }
}
PAWL_END

PAWL_TASK(heartbeat, { pawl_output led; })
{
    for (;; uptime++) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(500)));
        pawl_gpio_toggle(self->led);
    }
}
PAWL_END

int main(void)
{
    pawl_irq_attach(TACHO_LINE, on_tacho, 1);
    pawl_irq_enable(TACHO_LINE);
    pawl_gpio_route(pawl_gpio_input(TACHO_PIN, PAWL_PULL_UP), PAWL_FALLING, TACHO_LINE);
    pawl_spawn(tachometer, 2);
    pawl_spawn(button, 3, .pin = pawl_gpio_input(UP_PIN, PAWL_PULL_UP), .step = 1);
    pawl_spawn(button, 3, .pin = pawl_gpio_input(DOWN_PIN, PAWL_PULL_UP), .step = -1);
    pawl_spawn(menu, 2);
    pawl_spawn(console, 1, .uart = pawl_uart_console());
    pawl_spawn(sensor, 4);
    pawl_spawn(filter, 3);
    pawl_spawn(fan, 5, .pin = pawl_gpio_output(FAN_PIN, false));
    pawl_spawn(storage, 1);
    pawl_spawn(display, 1);
    pawl_spawn(guard, 6, .alarm = pawl_gpio_output(ALARM_PIN, false));
    pawl_spawn(heartbeat, 0, .led = pawl_gpio_output(LED_PIN, false));
    pawl_run();
}

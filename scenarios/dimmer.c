/* Dims an LED by pulse width, to the percentage that a line such as "duty 25" sets. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LED_PIN = 25, PERIOD_US = 10000 };

static PAWL_SIGNAL(unsigned) duty;

PAWL_TASK(pulser, {
    pawl_output led;
    pawl_ticker ticker;
    unsigned percent;
})
{
    self->ticker = pawl_ticker_every(pawl_us(PERIOD_US));
    for (;;) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        pawl_signal_try_take(&duty, &self->percent);
        pawl_gpio_write(self->led, self->percent > 0);
        if (self->percent > 0 && self->percent < 100) {
            PAWL_AWAIT(pawl_sleep(pawl_us(PERIOD_US / 100 * self->percent)));
            pawl_gpio_write(self->led, false);
        }
    }
}
PAWL_END

static bool obey(const char *line)
{
    static const char command[] = "duty ";
    if (strncmp(line, command, strlen(command)) != 0) {
        return false;
    }
    const char *digits = line + strlen(command);
    char *end;
    const unsigned long percent = strtoul(digits, &end, 10);
    if (end == digits || *end != '\n' || percent > 100) {
        return false;
    }
    pawl_signal_set(&duty, (unsigned)percent);
    return true;
}

PAWL_TASK(shell, {
    pawl_uart *uart;
    char line[32];
})
{
    for (;;) {
        PAWL_AWAIT(pawl_uart_read_line(self->uart, self->line, sizeof self->line));
        puts(obey(self->line) ? "ok" : "usage: duty 0..100");
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(pulser, 2, .led = pawl_gpio_output(LED_PIN, false));
    pawl_spawn(shell, 1, .uart = pawl_uart_console());
    pawl_run();
}

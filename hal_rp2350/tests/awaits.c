/* One wait on each of the real drivers, for `pawl explore` to land its event all over. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { BUTTON = 16 };

PAWL_TASK(sleeper, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_us(60)));
    PAWL_ASSERT(pawl_now().us < pawl_seconds(1).us); /* A missed alarm comes a wrap late. */
}
PAWL_END

/* Both wait on one pin, so the second sets up the hardware while the first relies on it. */
PAWL_TASK_POOL(presser, 2, { pawl_input button; })
{
    PAWL_AWAIT(pawl_gpio_wait_level(self->button, false));
}
PAWL_END

PAWL_TASK(reader, {
    pawl_uart *uart;
    char byte;
})
{
    PAWL_AWAIT(pawl_uart_read(self->uart, &self->byte, 1));
    PAWL_ASSERT(self->byte == 'x');
}
PAWL_END

void await_alarm(void)
{
    pawl_spawn(sleeper, 1);
}

void await_edge(void)
{
    const pawl_input button = pawl_gpio_input(BUTTON, PAWL_PULL_UP);
    pawl_spawn(presser, 1, .button = button);
    pawl_spawn(presser, 1, .button = button);
}

void await_byte(void)
{
    pawl_spawn(reader, 1, .uart = pawl_uart_console());
}

#ifndef TRIAL
#define TRIAL await_alarm
#endif

int main(void)
{
    TRIAL();
    pawl_run();
    putchar('!');
}

/* A thread blocks on a pin and on the UART, with and without a timeout. */
#include "../firmware/blocking.h"

static PAWL_THREAD(2048) reader;
static pawl_input input;
static pawl_uart *uart;

static bool await_edge(void)
{
    return WAIT(pawl_gpio_wait_edge(input, PAWL_FALLING));
}

static bool await_level(void)
{
    return WAIT(pawl_gpio_wait_level(input, true));
}

static bool echo_line(void)
{
    char line[8];
    return WAIT(pawl_uart_read_line(uart, line, sizeof line)) &&
           WAIT(pawl_uart_write(uart, line, strlen(line)));
}

static void read_all(void *unused PAWL_UNUSED)
{
    static bool (*const attempts[])(void) = {await_edge, await_level, echo_line};
    for (size_t i = 0; i < 2 * COUNT_OF(attempts); i++) {
        help_time = pawl_after((pawl_instant){0}, pawl_ms(10 * (i + 1)));
        expect_to_block(attempts[i % COUNT_OF(attempts)], i >= COUNT_OF(attempts));
    }
    puts("done");
}

int main(void)
{
    input = pawl_gpio_input(16, PAWL_PULL_UP);
    uart = pawl_uart_console();
    pawl_thread_start(&reader, read_all, NULL, 1);
    pawl_run();
}

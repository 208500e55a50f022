/* A driver that blocks three calls deep gets a thread. The button and the heartbeat stay tasks, and
   go on while it waits. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

enum { REPLY_TIMEOUT_MS = 200, ATTEMPTS = 3 };

static PAWL_THREAD(2048) modem;
static PAWL_CHANNEL(uint32_t, 4) presses;
static pawl_uart *uart;

static bool read_reply(char *line, size_t size)
{
    PAWL_BRANCHES(2) limit;
    PAWL_BLOCK(
        pawl_within(&limit, pawl_ms(REPLY_TIMEOUT_MS), pawl_uart_read_line(uart, line, size)));
    return !pawl_timed_out(&limit);
}

static bool command(const char *text)
{
    char reply[16];
    for (int i = 0; i < ATTEMPTS; i++) {
        PAWL_BLOCK(pawl_uart_write(uart, text, strlen(text)));
        if (read_reply(reply, sizeof reply)) {
            return strcmp(reply, "OK\n") == 0;
        }
    }
    return false;
}

static bool send_count(uint32_t count)
{
    char text[24];
    snprintf(text, sizeof text, "AT+SEND=%u\n", (unsigned)count);
    return command("AT\n") && command(text);
}

static void report_presses(void *unused __attribute__((unused)))
{
    const pawl_output sent = pawl_gpio_output(15, false);
    for (uint32_t count;;) {
        PAWL_BLOCK(pawl_channel_receive(&presses, &count));
        pawl_gpio_write(sent, send_count(count));
    }
}

PAWL_TASK(counter, {
    pawl_input button;
    uint32_t count;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->button, PAWL_FALLING));
        PAWL_AWAIT(pawl_channel_send(&presses, ++self->count));
        PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
    }
}
PAWL_END

PAWL_TASK(heartbeat, {
    pawl_output led;
    pawl_ticker ticker;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        pawl_gpio_toggle(self->led);
    }
}
PAWL_END

int main(void)
{
    uart = pawl_uart_console();
    pawl_thread_start(&modem, report_presses, NULL, 1);
    pawl_spawn(counter, 2, .button = pawl_gpio_input(16, PAWL_PULL_UP));
    pawl_spawn(heartbeat, 2, .led = pawl_gpio_output(25, false),
               .ticker = pawl_ticker_every(pawl_ms(50)));
    pawl_run();
}

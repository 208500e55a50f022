/* Writes from two contexts each go out whole. This builds its own copy of the source, in order to
   see the bytes that reach the port. */
#include "world.h"

#include <pawl/port/port.h>

#include <string.h>

enum { CASES = 2 };
enum { TWO_EXECUTORS, TRY_MEANWHILE };

static char sent[8];
static size_t sent_count;

static bool put(uint8_t byte)
{
    PAWL_ASSERT(pawl_port_masked());
    sent[sent_count++] = (char)byte;
    return true;
}

#define pawl_port_uart_put put
#include "../../src/io/uart.c" /* NOLINT(bugprone-suspicious-include) */

static pawl_uart *uart;
static volatile bool handled;

PAWL_TASK_POOL(writer, 2, { const char *text; })
{
    PAWL_AWAIT(pawl_uart_write(uart, self->text, strlen(self->text)));
}
PAWL_END

static void handler(void)
{
    pawl_spawn_on(urgent, writer, 1, .text = "xy");
    handled = true;
}

static bool has_sent(const char *text)
{
    return strcmp(sent, text) == 0;
}

int main(void)
{
    uart = pawl_uart_console();
    start_urgent_executor();
    interrupt_at_any_moment(handler, 1);
    if (CASE == TWO_EXECUTORS) {
        pawl_spawn(writer, 1, .text = "ab");
    } else {
        PAWL_ASSERT(pawl_uart_try_write(uart, "ab", 2) == 2);
    }
    pawl_run();
    pawl_irq_disable(DEVICE_LINE);
    /* A try takes its turn byte by byte. */
    PAWL_ASSERT(handled ? has_sent("abxy") || has_sent("xyab") ||
                              (CASE == TRY_MEANWHILE && has_sent("axyb"))
                        : has_sent("ab"));
}

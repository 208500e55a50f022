/* Sends back what the console receives, in blocks of 64 bytes: a whole USB packet each. */
#include <pawl/pawl.h>
#include <pawl_rp2350.h>

#include <stdio.h>

#ifndef LATE_MS
#define LATE_MS 0
#endif

PAWL_TASK(echo, {
    pawl_uart *uart;
    uint8_t block[64];
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(LATE_MS)));
    for (;;) {
        PAWL_AWAIT(pawl_uart_read(self->uart, self->block, sizeof self->block));
        PAWL_AWAIT(pawl_uart_write(self->uart, self->block, sizeof self->block));
        if (pawl_rp2350_uart_losses()) {
            puts("input was lost");
            return;
        }
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(echo, 1, .uart = pawl_uart_console());
    pawl_run();
}

/* The UARTs, the same on every target. Each has one owner, though printf may write to the console
   too. Received bytes are kept until they are read. Reads are served one whole read at a time, and
   so are writes. A buffer must last until its await is over, and holds up to 65535 bytes.

   Cancelling a transfer stops it where it is: bytes that were read stay in the buffer, and a line
   that is cut short still ends in a null byte. So unlike other waits, one that times out may have
   had an effect, which pawl_uart_transferred tells. */
#pragma once

#include <pawl/driver/waiter.h>

PAWL_BEGIN_DECLS

typedef struct pawl_uart pawl_uart;

/* Claims the console's UART. */
#define pawl_uart_console() pawl_uart_claim(PAWL_CALLER("pawl_uart_console"))

/* Claims two pins and the second UART, for 8N1 at 300 to 3000000 baud. It keeps 256 bytes of input,
   and 32 while interrupts are masked. */
#define pawl_uart_open(tx, rx, baud)                                                               \
    pawl_uart_claim_pins(tx, rx, baud, PAWL_CALLER("pawl_uart_open"))

/* How often the second UART has lost input: for want of room, or because it was damaged. */
uint32_t pawl_uart_losses(const pawl_uart *uart);

bool pawl_uart_is_console(const pawl_uart *uart);

/* Awaitable: reads exactly `size` bytes. */
#define pawl_uart_read(uart, buffer, size) pawl_uart_read_start(PAWL_WAITER, uart, buffer, size)

/* Awaitable: reads up to and including a newline, as fgets does. The text ends in a null byte; if
   `size` is too small for the line it has no newline, and the rest stays to be read. */
#define pawl_uart_read_line(uart, buffer, size)                                                    \
    pawl_uart_read_line_start(PAWL_WAITER, uart, buffer, size)

/* Awaitable: ends once the transmitter has taken all `size` bytes. */
#define pawl_uart_write(uart, data, size) pawl_uart_write_start(PAWL_WAITER, uart, data, size)

/* After a select or timeout: how many of its `size` bytes the read or write at `index` moved. */
#define pawl_uart_transferred(branches, index, size)                                               \
    (!((branches)->group.skipped >> (index)&1U)                                                    \
         ? (size_t)(size) - (branches)->branch[index].task.waiter.amount                           \
         : 0)

/* These move what they can without waiting, and return how many bytes that was. They never overtake
   a waiting task. Safe in handlers. */
size_t pawl_uart_try_read(pawl_uart *uart, void *buffer, size_t size);
size_t pawl_uart_try_write(pawl_uart *uart, const void *data, size_t size);

pawl_uart *pawl_uart_claim(const pawl_site *site);
pawl_uart *pawl_uart_claim_pins(unsigned tx, unsigned rx, uint32_t baud, const pawl_site *site);
pawl_status pawl_uart_read_start(pawl_waiter *waiter, pawl_uart *uart, void *buffer, size_t size);
pawl_status pawl_uart_read_line_start(pawl_waiter *waiter, pawl_uart *uart, char *buffer,
                                      size_t size);
pawl_status pawl_uart_write_start(pawl_waiter *waiter, pawl_uart *uart, const void *data,
                                  size_t size);

PAWL_END_DECLS

/* The second UART, a PL011 like the console's. The core keeps its input. */
#include "chip.h"

#include <pawl/port/peripherals.h>

#define SECOND UART(1)

void pawl_port_uart1_start(unsigned tx, unsigned rx, uint32_t baud)
{
    pawl_uart_configure_pins(1, baud, tx, rx);
    SECOND->enabled = UART_ON_INPUT;
}

unsigned pawl_port_uart1_take(void)
{
    if (SECOND->flags & UART_RECEIVE_EMPTY) {
        return 0;
    }
    const uint32_t data = SECOND->data;
    return (data & UART_DAMAGED ? 0 : (uint8_t)data | PAWL_UART_HAS_BYTE) |
           (data & (UART_DAMAGED | UART_OVERRUN) ? PAWL_UART_HAS_LOST : 0);
}

bool pawl_port_uart1_put(uint8_t byte)
{
    if (SECOND->flags & UART_TRANSMIT_FULL) {
        SECOND->enabled = UART_ON_INPUT | UART_ON_ROOM;
        return false;
    }
    SECOND->data = byte;
    return true;
}

void pawl_port_uart1_pend(void)
{
    pawl_nvic_write(PAWL_NVIC_PENDING, IRQ_UART0 + 1);
}

void pawl_second_uart_interrupt(void)
{
    SECOND->enabled = UART_ON_INPUT;
    pawl_uart1_interrupt();
}

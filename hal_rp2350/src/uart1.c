/* The second UART, a PL011 like the console's. The core keeps its input. */
#include "chip.h"

#include <pawl/port/peripherals.h>

#define SECOND UART(1)

void pawl_port_uart1_start(unsigned tx, unsigned rx, uint32_t baud)
{
    pawl_uart_configure_pins(1, baud, tx, rx);
    SECOND->enabled = UART_ON_INPUT;
}

/* The data would tell of an overrun only with the next byte, which may never come. */
static unsigned take_overrun(void)
{
    if (!(SECOND->errors & UART_HAS_OVERRUN)) {
        return 0;
    }
    SECOND->errors = 0;
    return PAWL_UART_HAS_LOST;
}

unsigned pawl_port_uart1_take(void)
{
    if (SECOND->flags & UART_RECEIVE_EMPTY) {
        return take_overrun();
    }
    const uint32_t data = SECOND->data;
    return data & UART_DAMAGED ? PAWL_UART_HAS_LOST : (uint8_t)data | PAWL_UART_HAS_BYTE;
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

/* <pawl/uart.h> on the board's default UART, which stdio_init_all or setup_default_uart starts. */
#include <pawl/port/port.h>

#include <hardware/irq.h>
#include <hardware/uart.h>

#ifdef uart_default

static const uint32_t interrupts_of[] = {
    [PAWL_UART_RECEIVE] = UART_UARTIMSC_RXIM_BITS | UART_UARTIMSC_RTIM_BITS,
    [PAWL_UART_TRANSMIT] = UART_UARTIMSC_TXIM_BITS,
};

bool pawl_port_uart_get(uint8_t *byte)
{
    const bool has_one = uart_is_readable(uart_default);
    if (has_one) {
        *byte = (uint8_t)uart_get_hw(uart_default)->dr;
    }
    return has_one;
}

bool pawl_port_uart_put(uint8_t byte)
{
    const bool has_room = uart_is_writable(uart_default);
    if (has_room) {
        uart_get_hw(uart_default)->dr = byte;
    }
    return has_room;
}

static bool is_ready(pawl_uart_direction direction)
{
    return direction == PAWL_UART_RECEIVE ? uart_is_readable(uart_default)
                                          : uart_is_writable(uart_default);
}

static void report_ready(void)
{
    uart_hw_t *registers = uart_get_hw(uart_default);
    for (pawl_uart_direction each = PAWL_UART_RECEIVE; each <= PAWL_UART_TRANSMIT; each++) {
        if (registers->imsc & interrupts_of[each] && is_ready(each)) {
            hw_clear_bits(&registers->imsc, interrupts_of[each]);
            pawl_uart_ready(each);
        }
    }
}

/* The UART interrupts only as a FIFO crosses its threshold, so one that is ready now needs a pend.
 */
void pawl_port_uart_listen(pawl_uart_direction direction)
{
    const unsigned irq = UART_IRQ_NUM(uart_default);
    static bool has_handler;
    if (!has_handler) {
        has_handler = true;
        irq_set_exclusive_handler(irq, report_ready);
        pawl_nvic_set_priority(irq, PAWL_IRQ_PRIORITY_MAX);
        irq_set_enabled(irq, true);
    }
    hw_set_bits(&uart_get_hw(uart_default)->imsc, interrupts_of[direction]);
    if (is_ready(direction)) {
        irq_set_pending(irq);
    }
}

#endif

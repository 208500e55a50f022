/* The console: the board's UART 0. */
#include "board.h"

typedef volatile struct {
    uint32_t data, state, control, interrupt, baud_divider;
} cmsdk_uart;

#define UART ((cmsdk_uart *)0x50200000)

enum {
    STATE_TRANSMIT_FULL = 1,
    STATE_RECEIVE_FULL = 2,
    CONTROL_ENABLE_BOTH = 3,
    CONTROL_TRANSMIT_INTERRUPT = 4,
    CONTROL_RECEIVE_INTERRUPT = 8,
    INTERRUPT_TRANSMIT = 1,
    INTERRUPT_RECEIVE = 2,
    LEAST_BAUD_DIVIDER = 16,
};

void pawl_board_uart_start(void)
{
    UART->baud_divider = LEAST_BAUD_DIVIDER;
    UART->control = CONTROL_ENABLE_BOTH;
    (void)UART->data; /* Only a read makes QEMU ask for input. */
}

/* The oldest byte of input is in the UART too, and counts as unread until the firmware has it. */
static bool has_sent_oldest;

/* The next byte goes down the line with the clock stopped, so its journey through the host cannot
   change a run. */
PAWL_ON_MAIN_STACK(pawl_harness_serial_arrived, void)
{
    uint8_t byte;
    if (!has_sent_oldest && pawl_console_peek(&byte)) {
        const uint32_t state = pawl_device_pause();
        has_sent_oldest = true;
        pawl_semihosting_send_to_uart(byte);
        while (!(UART->state & STATE_RECEIVE_FULL)) {
        }
        pawl_device_resume(state);
    }
}

static PAWL_ON_MAIN_STACK(send_next, void)
{
    const uint32_t state = pawl_device_pause();
    uint8_t taken;
    pawl_console_read(&taken);
    has_sent_oldest = false;
    pawl_harness_serial_arrived();
    pawl_device_resume(state);
}

bool pawl_port_uart_get(uint8_t *byte)
{
    pawl_harness_input_polled();
    if (!(UART->state & STATE_RECEIVE_FULL)) {
        return false;
    }
    *byte = (uint8_t)UART->data;
    send_next();
    return true;
}

/* The player hears each byte as the UART takes it. */
bool pawl_port_uart_put(uint8_t byte)
{
    if (UART->state & STATE_TRANSMIT_FULL || !pawl_device_can_output()) {
        return false;
    }
    UART->data = byte;
    pawl_device_output(&byte, 1);
    return true;
}

/* The UART interrupts on a change alone, so a state that is already there is pended by hand. */
static void listen(pawl_uart_direction direction)
{
    const bool receives = direction == PAWL_UART_RECEIVE;
    UART->control |= receives ? CONTROL_RECEIVE_INTERRUPT : CONTROL_TRANSMIT_INTERRUPT;
    if (receives ? UART->state & STATE_RECEIVE_FULL : !(UART->state & STATE_TRANSMIT_FULL)) {
        pawl_nvic_write(PAWL_NVIC_PENDING, receives ? IRQ_UART_RECEIVE : IRQ_UART_TRANSMIT);
    }
}

void pawl_port_uart_listen(pawl_uart_direction direction)
{
    if (direction == PAWL_UART_RECEIVE || pawl_device_listen_for_room()) {
        listen(direction);
    }
}

uint64_t pawl_board_console_due_us(void)
{
    return pawl_device_transmitter.interrupt_us;
}

void pawl_board_console_serve(void)
{
    pawl_port_uart_listen(PAWL_UART_TRANSMIT);
}

void pawl_board_uart_receive_interrupt(void)
{
    UART->control &= ~(uint32_t)CONTROL_RECEIVE_INTERRUPT;
    UART->interrupt = INTERRUPT_RECEIVE;
    pawl_uart_ready(PAWL_UART_RECEIVE);
}

void pawl_board_uart_transmit_interrupt(void)
{
    UART->control &= ~(uint32_t)CONTROL_TRANSMIT_INTERRUPT;
    UART->interrupt = INTERRUPT_TRANSMIT;
    pawl_uart_ready(PAWL_UART_TRANSMIT);
}

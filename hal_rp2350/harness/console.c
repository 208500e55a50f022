/* The console under the harness: the real driver on UART1, which has no pins. The UART is looped
   back, and its receiver is on only while the harness sends the scenario's input through it.

   Bytes travel with the firmware's clock stopped, so they take no time, as in the simulator. */
#include "board.h"

#define CONSOLE UART(CONSOLE_UART)

enum {
    BAUD = 3000000,
    CYCLES_PER_BIT = SYSTEM_HZ / BAUD,
    RECEIVE_TIMEOUT_CYCLES = (32 + 4) * CYCLES_PER_BIT,
};

void pawl_board_console_start(void)
{
    pawl_uart_configure(CONSOLE_UART, BAUD, UART_ON | UART_TRANSMITS | UART_LOOPBACK);
    pawl_uart_driver_start();
}

static void await_silence(void)
{
    while (CONSOLE->flags & UART_BUSY) {
    }
}

PAWL_ON_MAIN_STACK(pawl_harness_serial_arrived, void)
{
    if (!pawl_console_has_input()) {
        return;
    }
    const uint32_t state = pawl_device_pause();
    await_silence(); /* A search may have stopped the firmware with a byte on its way out. */
    SET_BITS(CONSOLE->control, UART_RECEIVES);
    for (uint8_t byte; !(CONSOLE->flags & UART_RECEIVE_FULL) && pawl_console_read(&byte);) {
        CONSOLE->data = byte;
        await_silence();
        pawl_spin_cycles(CYCLES_PER_BIT); /* The receiver lags the transmitter. */
    }
    pawl_spin_cycles(RECEIVE_TIMEOUT_CYCLES);
    CLEAR_BITS(CONSOLE->control, UART_RECEIVES);
    pawl_device_resume(state);
}

bool pawl_port_uart_get(uint8_t *byte)
{
    pawl_harness_input_polled();
    if (!pawl_uart_driver_get(byte)) {
        return false;
    }
    if (CONSOLE->flags & UART_RECEIVE_EMPTY) {
        pawl_harness_serial_arrived();
    }
    return true;
}

bool pawl_port_uart_put(uint8_t byte)
{
    if (!pawl_uart_driver_put(byte)) {
        return false;
    }
    const uint32_t state = pawl_device_pause();
    await_silence();
    pawl_device_output(&byte, 1);
    pawl_device_resume(state);
    return true;
}

void pawl_port_uart_listen(pawl_uart_direction direction)
{
    pawl_uart_driver_listen(direction);
}

/* A transfer that needs no input ends here and now: were the firmware to sleep on it, the harness
   would see a deadlock. */
void pawl_hook_dma_started(dma_channel_registers *channel, const void *console_output, size_t size)
{
    const uint32_t state = pawl_device_pause();
    while (channel && channel->control & DMA_BUSY) {
    }
    await_silence();
    if (console_output) {
        pawl_device_output(console_output, size);
    }
    pawl_harness_serial_arrived();
    pawl_device_resume(state);
}

/* The console under the harness: the real driver on UART1, which has no pins. The UART is looped
   back, and its receiver is on only while the harness sends the scenario's input through it.

   Bytes travel with the firmware's clock stopped, and the harness paces the output instead. */
#include "board.h"

#define CONSOLE UART(CONSOLE_UART)

enum {
    BAUD = 3000000,
    CYCLES_PER_BIT = SYSTEM_HZ / BAUD,
    RECEIVE_TIMEOUT_CYCLES = (32 + 4) * CYCLES_PER_BIT,
    REQUESTS_OUTPUT = 2, /* Of DMA. */
};

/* The UART asks nothing of a channel that writes to it until the transmitter has had time for all
   the bytes. Meanwhile the harness hands them over in the channel's stead. */
typedef struct {
    dma_channel_registers *channel; /* Null if there is none. */
    const uint8_t *bytes;
    size_t size, moved;
} dma_output;

static dma_output dma;

void pawl_board_console_start(void)
{
    pawl_uart_configure(CONSOLE_UART, BAUD, UART_ON | UART_TRANSMITS | UART_LOOPBACK);
    CLEAR_BITS(CONSOLE->dma, REQUESTS_OUTPUT);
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

static void finish_transfer(dma_channel_registers *channel)
{
    while (channel->control & DMA_BUSY) {
    }
}

static void feed_from_dma(void)
{
    dma.moved += pawl_device_output(dma.bytes + dma.moved, dma.size - dma.moved);
    if (dma.moved == dma.size) {
        SET_BITS(CONSOLE->dma, REQUESTS_OUTPUT);
        finish_transfer(dma.channel);
        CLEAR_BITS(CONSOLE->dma, REQUESTS_OUTPUT);
        await_silence();
        dma.channel = NULL;
    }
}

bool pawl_port_uart_put(uint8_t byte)
{
    if (dma.channel && pawl_device_can_output()) {
        /* A caller that is masked keeps the harness from doing this. */
        const uint32_t state = pawl_device_pause();
        feed_from_dma();
        pawl_device_resume(state);
    }
    if (!pawl_device_can_output() || !pawl_uart_driver_put(byte)) {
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
    if (direction == PAWL_UART_RECEIVE || pawl_device_listen_for_room()) {
        pawl_uart_driver_listen(direction);
    }
}

uint64_t pawl_board_console_due_us(void)
{
    return pawl_min_us(pawl_device_transmitter.interrupt_us,
                       dma.channel ? pawl_device_transmitter.room_us : PAWL_NEVER_US);
}

void pawl_board_console_serve(void)
{
    if (dma.channel) {
        feed_from_dma();
    }
    if (pawl_device_transmitter.interrupt_us <= pawl_port_now().us) {
        pawl_port_uart_listen(PAWL_UART_TRANSMIT);
    }
}

/* A copy ends here and now: were the firmware to sleep on it, the harness would see a deadlock. */
void pawl_hook_dma_started(dma_channel_registers *channel, const void *console_output, size_t size)
{
    const uint32_t state = pawl_device_pause();
    if (console_output) {
        dma = (dma_output){.channel = channel, .bytes = console_output, .size = size};
        feed_from_dma();
    } else if (channel) {
        finish_transfer(channel);
    }
    pawl_harness_serial_arrived();
    pawl_device_resume(state);
}

void pawl_hook_dma_aborted(dma_channel_registers *channel)
{
    if (channel == dma.channel) {
        channel->from += dma.moved;
        dma.channel = NULL;
    }
}

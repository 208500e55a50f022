/* The console's UART, a PL011. Its handler moves input from the FIFO to a ring, so that a reader
   may be late by the ring's size and not just the FIFO's 32 bytes. */
#include "byte_ring.h"
#include "chip.h"
#include "hooks.h"

#define CONSOLE UART(CONSOLE_UART)

enum {
    WIRE_BAUD = 115200,
    FORMAT_8N1_WITH_FIFOS = 0x70,

    DMA_BOTH_WAYS = 3,
};

static struct {
    byte_ring input;
    uint32_t losses;
    bool is_awaited[2];
    dma_channel_registers *borrower[2];
} driver;

void pawl_uart_configure(unsigned index, uint32_t baud, uint32_t control)
{
    uart_registers *uart = UART(index);
    const uint32_t sixty_fourths = (4U * SYSTEM_HZ + baud / 2) / baud;
    pawl_chip_restart((uint32_t)BLOCK_UART0 << index);
    uart->divisor = sixty_fourths / 64;
    uart->divisor_fraction = sixty_fourths % 64;
    uart->format = FORMAT_8N1_WITH_FIFOS; /* This store also latches the divisor. */
    uart->dma = DMA_BOTH_WAYS;
    uart->control = control;
}

void pawl_uart_configure_pins(unsigned index, uint32_t baud, unsigned tx, unsigned rx)
{
    /* The receiver starts last, on a line that is already idle, or it would see a break. */
    pawl_uart_configure(index, baud, UART_ON | UART_TRANSMITS);
    pawl_pin_connect(tx, FUNCTION_UART, PAWL_PULL_NONE);
    pawl_pin_connect(rx, FUNCTION_UART, PAWL_PULL_UP);
    SET_BITS(UART(index)->control, UART_RECEIVES);
}

void pawl_uart_configure_wire(void)
{
    pawl_uart_configure_pins(0, WIRE_BAUD, WIRE_TRANSMIT_PIN, WIRE_RECEIVE_PIN);
}

/* With the ring full, the FIFO's interrupt would come for ever and starve the reader. */
static void choose_interrupts(void)
{
    const bool takes_input =
        !byte_ring_is_full(&driver.input) && !driver.borrower[PAWL_UART_RECEIVE];
    const bool wants_room =
        driver.is_awaited[PAWL_UART_TRANSMIT] && !driver.borrower[PAWL_UART_TRANSMIT];
    CONSOLE->enabled = (takes_input ? UART_ON_INPUT : 0) | (wants_room ? UART_ON_ROOM : 0);
}

void pawl_uart_driver_start(void)
{
    choose_interrupts();
}

/* It asks the channel, as a caller that is masked would wait for the channel's handler in vain. */
static bool fifo_allows(pawl_uart_direction direction)
{
    dma_channel_registers *borrower = driver.borrower[direction];
    const uint32_t obstacle =
        direction == PAWL_UART_RECEIVE ? UART_RECEIVE_EMPTY : UART_TRANSMIT_FULL;
    return !(borrower && borrower->control & DMA_BUSY) && !(CONSOLE->flags & obstacle);
}

static bool is_ready(pawl_uart_direction direction)
{
    return (direction == PAWL_UART_RECEIVE && !byte_ring_is_empty(&driver.input)) ||
           fifo_allows(direction);
}

static bool read_fifo(uint8_t *byte)
{
    while (fifo_allows(PAWL_UART_RECEIVE)) {
        const uint32_t data = CONSOLE->data;
        driver.losses += (data & (UART_DAMAGED | UART_OVERRUN)) != 0;
        if (!(data & UART_DAMAGED)) {
            *byte = (uint8_t)data;
            return true;
        }
    }
    return false;
}

size_t pawl_uart_driver_take_kept(uint8_t *bytes, size_t size)
{
    const bool was_full = byte_ring_is_full(&driver.input);
    size_t count = 0;
    while (count < size && !byte_ring_is_empty(&driver.input)) {
        bytes[count++] = byte_ring_pop(&driver.input);
    }
    if (was_full) {
        choose_interrupts();
    }
    return count;
}

bool pawl_uart_driver_get(uint8_t *byte)
{
    return pawl_uart_driver_take_kept(byte, 1) || read_fifo(byte);
}

bool pawl_uart_driver_put(uint8_t byte)
{
    if (!fifo_allows(PAWL_UART_TRANSMIT)) {
        return false;
    }
    CONSOLE->data = byte;
    return true;
}

/* The UART interrupts on a change alone, so a state that is already there is pended by hand. */
static void review(pawl_uart_direction direction)
{
    choose_interrupts();
    if (driver.is_awaited[direction] && is_ready(direction)) {
        pawl_nvic_write(PAWL_NVIC_PENDING, IRQ_UART0 + CONSOLE_UART);
    }
}

void pawl_uart_driver_listen(pawl_uart_direction direction)
{
    driver.is_awaited[direction] = true;
    review(direction);
}

void pawl_uart_driver_lend(pawl_uart_direction direction, dma_channel_registers *channel)
{
    PAWL_REQUIRE(!channel || !driver.borrower[direction],
                 "another DMA channel is at work on this direction of the UART");
    driver.borrower[direction] = channel;
    review(direction);
}

static void tell_if_ready(pawl_uart_direction direction)
{
    if (driver.is_awaited[direction] && is_ready(direction)) {
        driver.is_awaited[direction] = false;
        pawl_uart_ready(direction);
    }
}

void pawl_uart_driver_interrupt(void)
{
    uint8_t byte;
    while (!byte_ring_is_full(&driver.input) && read_fifo(&byte)) {
        byte_ring_push(&driver.input, byte);
    }
    tell_if_ready(PAWL_UART_RECEIVE);
    tell_if_ready(PAWL_UART_TRANSMIT);
    choose_interrupts();
}

uint32_t pawl_rp2350_uart_losses(void)
{
    return driver.losses;
}

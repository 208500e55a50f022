/* With its ring full, the UART handler leaves bytes in the FIFO, which holds the interrupt
   asserted. The handler runs again and again, and starves the only code that could make room.

   https://github.com/embassy-rs/embassy/commit/840a75674b632485d5b45cfece27870ded0edfcd

   Finding: livelock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { UART_LINE = 0, RING_SIZE = 2, FIFO_SIZE = 4, BYTES = RING_SIZE + 1 };

static volatile struct {
    uint8_t bytes[FIFO_SIZE];
    unsigned writes;
    unsigned reads;
} fifo, ring;

static volatile bool receive_interrupt_enabled = true;

/* The interrupt is a level: it stands for as long as the FIFO holds a byte. */
static void hardware_drive_line(void)
{
    if (receive_interrupt_enabled && fifo.reads != fifo.writes) {
        pawl_irq_pend(UART_LINE);
    }
}

static void hardware_receive(void)
{
    fifo.bytes[fifo.writes % FIFO_SIZE] = (uint8_t)fifo.writes;
    fifo.writes++;
    hardware_drive_line();
}

static bool ring_has_room(void)
{
    return ring.writes - ring.reads < RING_SIZE;
}

static void uart_handler(void)
{
    while (ring_has_room() && fifo.reads != fifo.writes) {
        ring.bytes[ring.writes++ % RING_SIZE] = fifo.bytes[fifo.reads++ % FIFO_SIZE];
    }
#ifndef BROKEN
    receive_interrupt_enabled = ring_has_room();
#endif
    hardware_drive_line();
}

static uint8_t serial_read(void)
{
    uint32_t state = pawl_critical_enter();
    while (ring.reads == ring.writes) {
        pawl_wait_for_interrupt();
        pawl_critical_exit(state);
        state = pawl_critical_enter();
    }
    const uint8_t byte = ring.bytes[ring.reads++ % RING_SIZE];
    pawl_critical_exit(state);
#ifndef BROKEN
    pawl_irq_pend(UART_LINE);
#endif
    return byte;
}

int main(void)
{
    pawl_irq_attach(UART_LINE, uart_handler, 1);
    pawl_irq_enable(UART_LINE);
    pawl_test_event(hardware_receive, BYTES);
    for (unsigned expected = 0; expected < BYTES; expected++) {
        PAWL_ASSERT(serial_read() == expected);
    }
    return 0;
}

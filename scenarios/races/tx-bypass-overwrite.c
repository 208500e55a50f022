/* A serial write skips the ring if the data register is free and the ring is empty. The handler can
   make the second true and the first false between the two tests, and the byte that it loaded is
   overwritten. The window needs interrupt latency, so here the handler comes at any moment.

   https://github.com/arduino/ArduinoCore-sam/issues/64

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { UART_LINE = 0, BYTES = 3, RING_SIZE = 4 };

static volatile struct {
    uint8_t data;
    bool full;
} uart;

static volatile struct {
    uint8_t bytes[RING_SIZE];
    unsigned writes;
    unsigned reads;
} ring;

static volatile unsigned bytes_on_wire;

static void hardware_transmit(void)
{
    PAWL_ASSERT(uart.data == bytes_on_wire);
    bytes_on_wire++;
    uart.full = false;
}

static void load_data_register(uint8_t byte)
{
    uart.data = byte;
    uart.full = true;
    pawl_test_event(hardware_transmit, 1);
}

static void uart_handler(void)
{
    if (!uart.full && ring.reads != ring.writes) {
        load_data_register(ring.bytes[ring.reads++ % RING_SIZE]);
    }
}

static bool is_idle(void)
{
    return !uart.full && ring.reads == ring.writes;
}

static void serial_write(uint8_t byte)
{
#ifdef BROKEN
    const bool skip_ring = is_idle();
#else
    const uint32_t state = pawl_critical_enter();
    const bool skip_ring = is_idle();
    pawl_critical_exit(state);
#endif
    if (skip_ring) {
        load_data_register(byte);
    } else {
        ring.bytes[ring.writes % RING_SIZE] = byte;
        ring.writes++;
    }
}

static void flush_by_polling(void)
{
    pawl_irq_disable(UART_LINE);
    while (!is_idle()) {
        uart_handler();
    }
}

int main(void)
{
    pawl_irq_attach(UART_LINE, uart_handler, 1);
    pawl_irq_enable(UART_LINE);
    pawl_test_irq(UART_LINE, 1);
    for (unsigned byte = 0; byte < BYTES; byte++) {
        serial_write((uint8_t)byte);
    }
    flush_by_polling();
    PAWL_ASSERT(bytes_on_wire == BYTES);
    return 0;
}

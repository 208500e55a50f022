/* The second UART. Its handler moves input to a ring, so that a reader may be late by the ring's
   size and not just the FIFO's. */
#include "uart.h"

#include <pawl/port/peripherals.h>

enum { LEAST_BAUD = 300, MOST_BAUD = 3000000 };

static struct {
    pawl_uart uart;
    uint32_t losses;
    bool is_full; /* The transmitter, which will interrupt. */
    uint16_t oldest, count;
    uint8_t ring[256];
} self;

static bool get(uint8_t *byte)
{
    if (!self.count) {
        return false;
    }
    *byte = self.ring[self.oldest];
    self.oldest = (self.oldest + 1) % sizeof self.ring;
    self.count--;
    return true;
}

static bool put(uint8_t byte)
{
    self.is_full = !pawl_port_uart1_put(byte);
    return !self.is_full;
}

static void listen(pawl_uart_direction direction)
{
    if (direction == PAWL_UART_RECEIVE ? self.count > 0 : !self.is_full) {
        pawl_port_uart1_pend();
    }
}

pawl_uart *pawl_uart_claim_pins(unsigned tx, unsigned rx, uint32_t baud, const pawl_site *site)
{
    static const pawl_uart_driver driver = {get, put, listen};
    if (!pawl_uart1_has_pins(tx, rx)) {
        PAWL_MISUSE(PAWL_UART1_PINS, site);
    }
    PAWL_REQUIRE_AT(baud >= LEAST_BAUD && baud <= MOST_BAUD, "a UART runs at 300 to 3000000 baud",
                    site, NULL);
    pawl_uart_take(&self.uart, &driver, "the second UART is already claimed", site);
    pawl_claim_pin(tx, site);
    pawl_claim_pin(rx, site);
    pawl_port_uart1_start(tx, rx, baud);
    return &self.uart;
}

uint32_t pawl_uart_losses(const pawl_uart *uart)
{
    PAWL_REQUIRE(uart == &self.uart, "only a UART from pawl_uart_open counts its losses");
    return self.losses;
}

void pawl_uart1_interrupt(void)
{
    pawl_port_mask();
    self.is_full = false;
    for (unsigned taken; (taken = pawl_port_uart1_take()); pawl_admit_interrupts()) {
        const bool has_room = self.count < sizeof self.ring;
        self.losses += (taken & PAWL_UART_HAS_LOST) || !has_room;
        if (has_room && taken & PAWL_UART_HAS_BYTE) {
            self.ring[(self.oldest + self.count++) % sizeof self.ring] = (uint8_t)taken;
        }
    }
    pawl_port_unmask();
    pawl_uart_serve(&self.uart.lanes[PAWL_UART_RECEIVE]);
    pawl_uart_serve(&self.uart.lanes[PAWL_UART_TRANSMIT]);
}

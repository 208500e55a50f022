/* The two SPI controllers, each a PL022. No more bytes are under way than its receiver has room
 * for.
 */
#include "chip.h"

#include <pawl/port/peripherals.h>

typedef volatile struct {
    uint32_t format, control, data, flags, prescaler, enabled, raised, status, acknowledge;
} spi_registers;

#define SPI(unit) ((spi_registers *)(0x40080000 + 0x8000 * (unit)))

enum {
    EIGHT_BITS = 7,
    CLOCK_RESTS_HIGH = 1 << 6,
    SAMPLES_SECOND_EDGE = 1 << 7,
    DIVIDER_SHIFT = 8,
    ON = 1 << 1,

    HAS_RECEIVED = 1 << 2,
    IS_BUSY = 1 << 4,

    /* Bytes below half of the FIFO raise only the timeout. */
    ON_TIMEOUT = 1 << 1,
    ON_HALF_FULL = 1 << 2,

    FIFO_SIZE = 8,
};
_Static_assert((int)PAWL_BUS_CLOCK_HZ == SYSTEM_HZ, "the buses divide the system's clock");

static struct {
    pawl_burst *burst; /* Null while it has none. */
    uint8_t sent, received;
} units[PAWL_SPI_UNITS];

void pawl_port_spi_start(unsigned unit, unsigned sck, unsigned mosi, unsigned miso)
{
    pawl_chip_restart((uint32_t)BLOCK_SPI0 << unit);
    SPI(unit)->enabled = ON_TIMEOUT | ON_HALF_FULL;
    pawl_pin_connect(sck, FUNCTION_SPI, PAWL_PULL_NONE);
    pawl_pin_connect(mosi, FUNCTION_SPI, PAWL_PULL_NONE);
    pawl_pin_connect(miso, FUNCTION_SPI, PAWL_PULL_UP);
}

void pawl_port_spi_prepare(unsigned unit, const pawl_burst *burst)
{
    const pawl_spi_timing timing = pawl_spi_timing_for(burst->hz);
    SPI(unit)->control = 0;
    SPI(unit)->prescaler = timing.prescaler;
    SPI(unit)->format = (timing.divider - 1U) << DIVIDER_SHIFT |
                        (burst->mode & 2 ? CLOCK_RESTS_HIGH : 0) |
                        (burst->mode & 1 ? SAMPLES_SECOND_EDGE : 0) | EIGHT_BITS;
    SPI(unit)->control = ON;
    (void)SPI(unit)->control; /* The chip select's store takes a quicker bus. */
}

static void send(unsigned unit)
{
    __auto_type self = &units[unit];
    while (self->sent < self->burst->size && self->sent - self->received < FIFO_SIZE) {
        SPI(unit)->data = self->burst->bytes[self->sent++];
    }
}

void pawl_port_spi_run(unsigned unit, pawl_burst *burst)
{
    units[unit].burst = burst;
    units[unit].sent = units[unit].received = 0;
    send(unit);
}

static void serve(unsigned unit)
{
    __auto_type self = &units[unit];
    SPI(unit)->acknowledge = ON_TIMEOUT;
    if (!self->burst) {
        return;
    }
    while (SPI(unit)->flags & HAS_RECEIVED) {
        self->burst->bytes[self->received++] = (uint8_t)SPI(unit)->data;
    }
    send(unit);
    if (self->received == self->burst->size) {
        /* The last bit is taken half a clock before its end. */
        while (SPI(unit)->flags & IS_BUSY) {
        }
        self->burst = NULL;
        pawl_spi_done(unit);
    }
}

void pawl_spi0_interrupt(void)
{
    serve(0);
}

void pawl_spi1_interrupt(void)
{
    serve(1);
}

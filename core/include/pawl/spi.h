/* An SPI controller, the same on every target. It has one owner, who may lend it to any tasks.
   Transfers take turns on the bus: whole, by priority and then by arrival. Each has its device's
   chip select low from its first byte to its last. SPI cannot tell whether a device is there, so
   the pawl_outcome of a finished transfer is PAWL_IO_OK; a missing device reads as 0xFF.

   A buffer must last until its await is over, and holds up to 65535 bytes. A cancelled transfer
   touches it no more. If that transfer had its turn, up to 32 more bytes cross the wire, and then
   the chip select rises. */
#pragma once

#include <pawl/gpio.h>
#include <pawl/io.h>

PAWL_BEGIN_DECLS

typedef struct pawl_spi pawl_spi;

/* It serves one transfer at a time. Tasks that share a chip each keep a copy. */
typedef struct {
    pawl_transfer transfer;
    pawl_spi *bus;
    uint32_t hz;
    uint8_t mode;
    pawl_output select;
} pawl_spi_device;

/* Claims three pins and the controller behind them. MISO is pulled up. */
#define pawl_spi_controller(sck, mosi, miso)                                                       \
    pawl_spi_claim(sck, mosi, miso, PAWL_CALLER("pawl_spi_controller"))

/* Claims a pin as a chip select. The clock is at most `hz`, from 10 kHz to 75 MHz, and on an RP2350
 * at most 12.5 MHz. The mode is 0 to 3: twice the clock's polarity, plus its phase. The highest bit
 * goes first. */
#define pawl_spi_device_on(bus, select, hz, mode)                                                  \
    pawl_spi_claim_device(bus, select, hz, mode, PAWL_CALLER("pawl_spi_device_on"))

/* Awaitable. Each moves at least one byte. A read sends 0xFF. */
#define pawl_spi_write(device, data, size) pawl_spi_write_two(device, NULL, 0, data, size)
#define pawl_spi_read(device, buffer, size) pawl_spi_write_read(device, NULL, 0, buffer, size)

/* Awaitable: writes and reads at the same time. The two may be one buffer. */
#define pawl_spi_exchange(device, data, buffer, size)                                              \
    pawl_spi_start(PAWL_WAITER, device, NULL, 0, data, buffer, size)

/* Awaitable: writes, and then reads. */
#define pawl_spi_write_read(device, head, head_size, buffer, size)                                 \
    pawl_spi_start(PAWL_WAITER, device, head, head_size, NULL, buffer, size)

/* Awaitable: writes two buffers as one. */
#define pawl_spi_write_two(device, head, head_size, data, size)                                    \
    pawl_spi_start(PAWL_WAITER, device, head, head_size, data, NULL, size)

pawl_spi *pawl_spi_claim(unsigned sck, unsigned mosi, unsigned miso, const pawl_site *site);
pawl_spi_device pawl_spi_claim_device(pawl_spi *bus, unsigned select, uint32_t hz, unsigned mode,
                                      const pawl_site *site);
pawl_status pawl_spi_start(pawl_waiter *waiter, pawl_spi_device *device, const void *head,
                           size_t head_size, const void *out, void *in, size_t size);

PAWL_END_DECLS

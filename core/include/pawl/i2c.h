/* An I2C controller, the same on every target. It has one owner, who may lend it to any tasks.
   Each of those keeps a pawl_i2c_device of its own, in its frame. Transfers take turns on the bus:
   whole, by priority and then by arrival. Their pawl_outcome is a pawl_io_result.

   A buffer must last until its await is over, and holds up to 65535 bytes. A cancelled transfer
   touches it no more. If that transfer had its turn, up to 32 more bytes cross the wire, and then a
   STOP: so a short write takes effect whole or not at all, but one that timed out may have. */
#pragma once

#include <pawl/io.h>

PAWL_BEGIN_DECLS

typedef struct pawl_i2c pawl_i2c;

/* It serves one transfer at a time. */
typedef struct {
    pawl_transfer transfer;
    pawl_i2c *bus;
    uint8_t address;
} pawl_i2c_device;

/* Claims two pins and the controller behind them, for a clock of 10 kHz to 1 MHz. */
#define pawl_i2c_controller(sda, scl, hz)                                                          \
    pawl_i2c_claim(sda, scl, hz, PAWL_CALLER("pawl_i2c_controller"))

/* A transfer is PAWL_IO_STUCK once 16 of its bytes take this much longer than twice their time on
   the wire. It is 100 ms until this sets it, to at most 10 s. */
void pawl_i2c_limit_stretch(pawl_i2c *bus, pawl_duration limit);

/* The device at a 7-bit address, from 0x08 to 0x77. */
pawl_i2c_device pawl_i2c_device_at(pawl_i2c *bus, unsigned address);

/* Awaitable. Each moves at least one byte. */
#define pawl_i2c_write(device, data, size) pawl_i2c_write_two(device, NULL, 0, data, size)
#define pawl_i2c_read(device, buffer, size) pawl_i2c_write_read(device, NULL, 0, buffer, size)

/* Awaitable: writes, and reads behind a repeated START. */
#define pawl_i2c_write_read(device, head, head_size, buffer, size)                                 \
    pawl_i2c_start(PAWL_WAITER, device, head, head_size, NULL, buffer, size)

/* Awaitable: writes two buffers as one. */
#define pawl_i2c_write_two(device, head, head_size, data, size)                                    \
    pawl_i2c_start(PAWL_WAITER, device, head, head_size, data, NULL, size)

pawl_i2c *pawl_i2c_claim(unsigned sda, unsigned scl, uint32_t hz, const pawl_site *site);
pawl_status pawl_i2c_start(pawl_waiter *waiter, pawl_i2c_device *device, const void *head,
                           size_t head_size, const void *out, void *in, size_t size);

PAWL_END_DECLS

#include "bus.h"

#include <pawl/i2c.h>

enum { LEAST_HZ = 10000, MOST_HZ = 1000000, USUAL_STRETCH_US = 100000, MOST_STRETCH_US = 10000000 };
enum { FIRST_ADDRESS = 0x08, LAST_ADDRESS = 0x77 };

struct pawl_i2c {
    pawl_bus bus;
};

static pawl_i2c units[PAWL_I2C_UNITS];

pawl_i2c *pawl_i2c_claim(unsigned sda, unsigned scl, uint32_t hz, const pawl_site *site)
{
    const int unit = pawl_i2c_unit(sda, scl);
    if (unit < 0) {
        PAWL_MISUSE("no controller has these pins: " PAWL_I2C_PINS, site);
    }
    PAWL_REQUIRE_AT(hz >= LEAST_HZ && hz <= MOST_HZ, "I2C runs at 10 kHz to 1 MHz", site, NULL);
    pawl_bus *bus = &units[unit].bus;
    pawl_claim_take(&bus->claim, "this I2C controller is already claimed", site);
    pawl_claim_pin(sda, site);
    pawl_claim_pin(scl, site);
    bus->burst.hz = hz;
    bus->burst.stretch_limit_us = USUAL_STRETCH_US;
    pawl_port_i2c_start((unsigned)unit, sda, scl);
    return &units[unit];
}

static void require_claimed(const pawl_i2c *i2c)
{
    PAWL_REQUIRE(i2c && i2c->bus.claim.taken, "this bus is not claimed; see pawl_i2c_controller");
}

void pawl_i2c_limit_stretch(pawl_i2c *bus, pawl_duration limit)
{
    require_claimed(bus);
    PAWL_REQUIRE(limit.us <= MOST_STRETCH_US, "the limit on a stretched clock is at most 10 s");
    bus->bus.burst.stretch_limit_us = (uint32_t)limit.us;
}

pawl_i2c_device pawl_i2c_device_at(pawl_i2c *bus, unsigned address)
{
    require_claimed(bus);
    PAWL_REQUIRE(address >= FIRST_ADDRESS && address <= LAST_ADDRESS,
                 "an I2C address has 7 bits, and runs from 0x08 to 0x77");
    return (pawl_i2c_device){.bus = bus, .address = (uint8_t)address};
}

static void run(pawl_i2c *i2c)
{
    pawl_port_i2c_run((unsigned)(i2c - units), &i2c->bus.burst);
}

static void begin_next(pawl_i2c *i2c)
{
    const pawl_waiter *waiter = pawl_turns_next(&i2c->bus.turns);
    if (waiter) {
        i2c->bus.burst.address = ((const pawl_i2c_device *)waiter->source)->address;
        pawl_bus_load_first(&i2c->bus);
        run(i2c);
    }
}

pawl_status pawl_i2c_start(pawl_waiter *waiter, pawl_i2c_device *device, const void *head,
                           size_t head_size, const void *out, void *in, size_t size)
{
    require_claimed(device->bus);
    const pawl_transfer transfer = {head, out, in, pawl_amount(head_size), pawl_amount(size)};
    const pawl_status parked =
        pawl_bus_join(&device->bus->bus, waiter, &device->transfer, &transfer);
    begin_next(device->bus);
    return parked;
}

void pawl_i2c_done(unsigned unit, pawl_io_result result)
{
    pawl_i2c *i2c = &units[unit];
    pawl_burst *burst = &i2c->bus.burst;
    pawl_port_mask();
    if (result == PAWL_IO_OK && pawl_bus_advance(&i2c->bus)) {
        run(i2c);
    } else if (result == PAWL_IO_OK && !burst->is_last) {
        /* It was cancelled part-way, and the device still waits for its STOP. */
        burst->is_first = burst->size = burst->write_size = 0;
        burst->is_last = true;
        run(i2c);
    } else {
        pawl_turns_end(&i2c->bus.turns, result);
        begin_next(i2c);
    }
    pawl_port_unmask();
}

#include "bus.h"

#include <pawl/spi.h>

enum { LEAST_HZ = 10000, MOST_HZ = 75000000, LAST_MODE = 3 };

struct pawl_spi {
    pawl_bus bus;
    pawl_output select; /* Of the transfer on the wire, whose device may be gone by its end. */
};

static pawl_spi units[PAWL_SPI_UNITS];

pawl_spi *pawl_spi_claim(unsigned sck, unsigned mosi, unsigned miso, const pawl_site *site)
{
    const int unit = pawl_spi_unit(sck, mosi, miso);
    if (unit < 0) {
        PAWL_MISUSE("no controller has these pins: " PAWL_SPI_PINS, site);
    }
    pawl_claim_take(&units[unit].bus.claim, "this SPI controller is already claimed", site);
    pawl_claim_pin(sck, site);
    pawl_claim_pin(mosi, site);
    pawl_claim_pin(miso, site);
    pawl_port_spi_start((unsigned)unit, sck, mosi, miso);
    return &units[unit];
}

static void require_claimed(const pawl_spi *spi)
{
    PAWL_REQUIRE(spi && spi->bus.claim.taken, "this bus is not claimed; see pawl_spi_controller");
}

pawl_spi_device pawl_spi_claim_device(pawl_spi *bus, unsigned select, uint32_t hz, unsigned mode,
                                      const pawl_site *site)
{
    require_claimed(bus);
    PAWL_REQUIRE_AT(hz >= LEAST_HZ && hz <= MOST_HZ, "SPI runs at 10 kHz to 75 MHz", site, NULL);
    PAWL_REQUIRE_AT(mode <= LAST_MODE, "SPI has the modes 0 to 3", site, NULL);
    return (pawl_spi_device){.bus = bus,
                             .hz = hz,
                             .mode = (uint8_t)mode,
                             .select = pawl_gpio_claim_output(select, true, site)};
}

static void begin_next(pawl_spi *spi)
{
    const pawl_waiter *waiter = pawl_turns_next(&spi->bus.turns);
    if (!waiter) {
        return;
    }
    const pawl_spi_device *device = waiter->source;
    spi->select = device->select;
    spi->bus.burst.hz = device->hz;
    spi->bus.burst.mode = device->mode;
    pawl_bus_load_first(&spi->bus);
    pawl_port_spi_prepare((unsigned)(spi - units), &spi->bus.burst);
    pawl_gpio_write(spi->select, false);
    pawl_port_spi_run((unsigned)(spi - units), &spi->bus.burst);
}

pawl_status pawl_spi_start(pawl_waiter *waiter, pawl_spi_device *device, const void *head,
                           size_t head_size, const void *out, void *in, size_t size)
{
    require_claimed(device->bus);
    const pawl_transfer transfer = {head, out, in, pawl_amount(head_size), pawl_amount(size)};
    const pawl_status parked =
        pawl_bus_join(&device->bus->bus, waiter, &device->transfer, &transfer);
    begin_next(device->bus);
    return parked;
}

void pawl_spi_done(unsigned unit)
{
    pawl_spi *spi = &units[unit];
    pawl_port_mask();
    if (pawl_bus_advance(&spi->bus)) {
        pawl_port_spi_run(unit, &spi->bus.burst);
    } else {
        pawl_gpio_write(spi->select, true);
        pawl_turns_end(&spi->bus.turns, PAWL_IO_OK);
        begin_next(spi);
    }
    pawl_port_unmask();
}

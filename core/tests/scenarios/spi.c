/* SPI from the firmware's side, with two flash chips on one bus. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

enum { PROGRAM = 2, READ = 3, STATUS = 5, ENABLE_WRITES = 6, ERASE = 0x20, READ_ID = 0x9F };

static pawl_spi_device flash, twin;
static uint8_t data[256], back[256];

static const uint8_t *head(uint8_t command, unsigned address)
{
    static uint8_t bytes[4];
    return memcpy(bytes, (uint8_t[]){command, 0, (uint8_t)(address >> 8), (uint8_t)address}, 4);
}

static bool holds(unsigned address, const void *bytes, size_t size)
{
    return PAWL_BLOCK(pawl_spi_write_read(&flash, head(READ, address), 4, back, size)) ==
               PAWL_IO_OK &&
           memcmp(back, bytes, size) == 0;
}

/* Returns for how long the flash is busy. */
static uint64_t change(uint8_t command, unsigned address, size_t size)
{
    PAWL_BLOCK(pawl_spi_write(&flash, head(ENABLE_WRITES, 0), 1));
    PAWL_BLOCK(pawl_spi_write_two(&flash, head(command, address), 4, data, size));
    const pawl_instant before = pawl_now();
    for (uint8_t status = 1; status & 1;) {
        PAWL_BLOCK(pawl_sleep(pawl_us(command == ERASE ? 900 : 100)));
        PAWL_BLOCK(pawl_spi_write_read(&flash, head(STATUS, 0), 1, &status, 1));
    }
    return pawl_between(before, pawl_now()).us;
}

static void check_the_flash(void)
{
    PAWL_ASSERT(holds(0x0FFF, "\xFF\x12\x34\xFF", 4));
    PAWL_BLOCK(pawl_spi_write_two(&flash, head(PROGRAM, 0x1000), 4, data, 2)); /* Not enabled. */
    PAWL_ASSERT(holds(0x1000, "\x12\x34", 2));
    PAWL_ASSERT(change(ERASE, 0x1234, 0) - 10000 < 1500 && holds(0x1000, "\xFF\xFF", 2));
    PAWL_ASSERT(change(PROGRAM, 0x1000, 256) - 400 < 400 && holds(0x1000, data, 256));
    change(PROGRAM, 0x11FE, 4);
    PAWL_ASSERT(holds(0x11FE, "\x01\x04\xFF", 3) && holds(0x1100, "\x07\x0A\xFF", 3));
    change(PROGRAM, 0x1101, 2);
    PAWL_ASSERT(holds(0x1101, "\x00\x04", 2));
}

static void check_cancelling(void)
{
    static PAWL_BRANCHES(2) race;
    for (unsigned limit_us = 5; limit_us < 2000; limit_us += 450) {
        PAWL_ASSERT(PAWL_BLOCK(pawl_within(&race, pawl_us(limit_us),
                                           pawl_spi_write_read(&flash, head(READ, 0x1000), 4, back,
                                                               256))) == PAWL_IO_UNFINISHED);
        memset(back, 0xEE, sizeof back);
        uint8_t id[4] = {READ_ID};
        PAWL_BLOCK(pawl_spi_exchange(&twin, id, id, sizeof id));
        PAWL_ASSERT(memcmp(id, "\xFF\xC2\x20\x17", 4) == 0 && pawl_gpio_read(flash.select));
        PAWL_ASSERT(back[0] == 0xEE && memcmp(back, back + 1, sizeof back - 1) == 0);
    }
}

int main(void)
{
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)(3 * i + 1);
    }
    pawl_spi *bus = pawl_spi_controller(10, 11, 12);
    flash = pawl_spi_device_on(bus, 13, 1000000, 0);
    twin = pawl_spi_device_on(bus, 2, 20000000, 3);
    pawl_spi_device nobody = pawl_spi_device_on(bus, 3, 10000, 1);
    PAWL_ASSERT(PAWL_BLOCK(pawl_spi_read(&nobody, back, 1)) == PAWL_IO_OK && back[0] == 0xFF);
    check_the_flash();
    check_cancelling();
    puts("nak");
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    PAWL_ASSERT(holds(0x1000, "\xFF\xFF", 2) && holds(0x1000, data, 2));
    puts("stick");
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    PAWL_ASSERT(holds(0x1000, "\0\0", 2));
    puts("done");
}

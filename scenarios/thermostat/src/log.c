#include "log.h"

enum { PROGRAM = 0x02, READ_STATUS = 0x05, ENABLE_WRITES = 0x06, ERASE_SECTOR = 0x20, BUSY = 1 };
enum { SECTOR = 4096, FLASH_SIZE = 65536 };

static PAWL_CHANNEL(log_entry, 8) entries;

void log_add(log_entry entry)
{
    (void)!pawl_channel_try_send(&entries, entry);
}

/* An erase or a write, to its end. */
PAWL_ASYNC(change_flash, {
    pawl_spi_device *flash;
    uint8_t command;
    uint32_t address;
    const void *data;
    size_t size;
    uint8_t head[4];
    uint8_t status;
})
{
    self->head[0] = ENABLE_WRITES;
    PAWL_AWAIT(pawl_spi_write(self->flash, self->head, 1));
    self->head[0] = self->command;
    self->head[1] = (uint8_t)(self->address >> 16);
    self->head[2] = (uint8_t)(self->address >> 8);
    self->head[3] = (uint8_t)self->address;
    PAWL_AWAIT(pawl_spi_write_two(self->flash, self->head, 4, self->data, self->size));
    self->head[0] = READ_STATUS;
    do {
        PAWL_AWAIT(pawl_sleep(pawl_ms(self->command == ERASE_SECTOR ? 25 : 1)));
        PAWL_AWAIT(pawl_spi_write_read(self->flash, self->head, 1, &self->status, 1));
    } while (self->status & BUSY);
}
PAWL_END

PAWL_TASK(logger, {
    pawl_spi_device flash;
    uint32_t address;
    log_entry entry;
    change_flash_frame change;
})
{
    for (;; self->address = (self->address + sizeof self->entry) % FLASH_SIZE) {
        PAWL_AWAIT(pawl_channel_receive(&entries, &self->entry));
        if (self->address % SECTOR == 0) {
            PAWL_AWAIT(pawl_call(change_flash, &self->change, .flash = &self->flash,
                                 .command = ERASE_SECTOR, .address = self->address));
        }
        PAWL_AWAIT(pawl_call(change_flash, &self->change, .flash = &self->flash, .command = PROGRAM,
                             .address = self->address, .data = &self->entry,
                             .size = sizeof self->entry));
    }
}
PAWL_END

void log_start(pawl_spi_device flash)
{
    pawl_spawn(logger, 1, .flash = flash);
}

/* An SPI NOR flash with the commands of a W25Q. As on the real one, a command that comes while it
   is busy or asleep is lost, and so is a write that was not enabled. */
#include "nor.h"

#include <pawl/harness/part_kinds.h>

enum {
    PROGRAM = 0x02,
    READ = 0x03,
    DISABLE_WRITES = 0x04,
    READ_STATUS = 0x05,
    ENABLE_WRITES = 0x06,
    READ_FAST = 0x0B,
    ERASE_SECTOR = 0x20,
    ERASE_32_KIB = 0x52,
    ERASE_CHIP_TOO = 0x60,
    READ_ID = 0x9F,
    WAKE_UP = 0xAB,
    GO_TO_SLEEP = 0xB9,
    ERASE_CHIP = 0xC7,
    ERASE_64_KIB = 0xD8,
};
enum { IGNORED = 0, HEADER_SIZE = 4, STATUS_WRITES_ENABLED = 2, WINBOND_SPI = 0xEF4000 };
enum { BLOCK = 65536 };

typedef struct {
    int32_t size, id, erase_time, program_time, busy;
    uint32_t count; /* Of the command's bytes so far. */
    uint32_t address;
    uint32_t wear_us; /* How much longer than is typical the job takes. */
    uint8_t command;
    bool writes_enabled, is_asleep;
    pawl_nor_job job;
} flash;

static size_t memory_size(const void *state)
{
    return (size_t)((const flash *)state)->size;
}

static pawl_bounds bounds(const void *state)
{
    return (pawl_bounds){(uint32_t)memory_size(state), 0, UINT8_MAX};
}

static int32_t get(const pawl_part *part, uint32_t index)
{
    return (uint8_t)~part->memory[index];
}

static void set(pawl_part *part, uint32_t index, int32_t value)
{
    pawl_part_edit_memory(part)[index] = (uint8_t)~value;
}

static const pawl_control controls[] = {
    {PAWL_FIELD(flash, size), .initial = BLOCK, .least = BLOCK, .most = 1 << 24,
     .access = PAWL_FIXED},
    {PAWL_FIELD(flash, id), .most = 0xFFFFFF, .unit = PAWL_UNIT_BITS, .access = PAWL_FIXED},
    {PAWL_FIELD(flash, erase_time), .initial = PAWL_NOR_ERASE_US, .least = 1, .most = 2000000,
     .unit = PAWL_UNIT_MICROSECONDS},
    {PAWL_FIELD(flash, program_time), .initial = PAWL_NOR_PROGRAM_US, .least = 1, .most = 2000000,
     .unit = PAWL_UNIT_MICROSECONDS},
    {PAWL_FIELD(flash, busy), .unit = PAWL_UNIT_FLAG, .access = PAWL_READ_ONLY},
    {.name = "memory", .unit = PAWL_UNIT_BITS, .bounds = bounds, .get = get, .set = set},
    {0},
};

static const char *check(const void *state)
{
    const size_t size = memory_size(state);
    return size & (size - 1) ? "a flash's `size` is a power of two" : NULL;
}

static uint8_t read(pawl_part *part)
{
    flash *self = part->state;
    const uint32_t id = (uint32_t)(self->id ?: WINBOND_SPI | __builtin_ctz((unsigned)self->size));
    if (self->command == READ_STATUS) {
        return (uint8_t)(self->busy | (self->writes_enabled ? STATUS_WRITES_ENABLED : 0));
    }
    if (self->command == READ_ID && self->count < HEADER_SIZE) {
        return (uint8_t)(id >> 8 * (HEADER_SIZE - 1 - self->count));
    }
    if ((self->command == READ && self->count >= HEADER_SIZE) ||
        (self->command == READ_FAST && self->count > HEADER_SIZE)) {
        return (uint8_t)get(part, self->address++ % (uint32_t)self->size);
    }
    return UINT8_MAX;
}

/* Steps do not count in a run with worn flash, so the part itself tells of the loss. */
static void accuse_if_lost_to_wear(const pawl_part *part, uint8_t command)
{
    static const uint8_t of_data[] = {PROGRAM,      READ,       READ_FAST,      ERASE_SECTOR,
                                      ERASE_32_KIB, ERASE_CHIP, ERASE_CHIP_TOO, ERASE_64_KIB};
    const flash *self = part->state;
    if (self->busy && pawl_part_time_left_us(part) < self->wear_us &&
        __builtin_memchr(of_data, command, sizeof of_data)) {
        pawl_part_fail(part, "is still busy, and ignores a read, a write or an erase; poll its "
                             "status until it is ready");
    }
}

static uint8_t take_command(const pawl_part *part, uint8_t command)
{
    static const uint8_t known[] = {
        PROGRAM,     READ,           DISABLE_WRITES, READ_STATUS,  ENABLE_WRITES,
        READ_FAST,   ERASE_SECTOR,   ERASE_32_KIB,   READ_ID,      WAKE_UP,
        GO_TO_SLEEP, ERASE_CHIP_TOO, ERASE_CHIP,     ERASE_64_KIB,
    };
    const flash *self = part->state;
    if (!__builtin_memchr(known, command, sizeof known)) {
        pawl_part_fail(part, "is sent a command that it does not model");
    }
    accuse_if_lost_to_wear(part, command);
    const bool is_deaf =
        (self->busy && command != READ_STATUS) || (self->is_asleep && command != WAKE_UP);
    return is_deaf ? IGNORED : command;
}

static bool write(pawl_part *part, uint8_t byte)
{
    flash *self = part->state;
    if (self->count == 0) {
        self->command = take_command(part, byte);
    } else if (self->count < HEADER_SIZE) {
        self->address = (self->address << 8 | byte) % (uint32_t)self->size;
    } else if (self->command == PROGRAM && self->writes_enabled) {
        self->job.page[(self->address + self->count - HEADER_SIZE) % PAWL_NOR_PAGE] =
            (uint8_t)~byte;
    }
    self->count++;
    return true;
}

/* It takes so many thirds of `typical_us`. */
static void begin_job(pawl_part *part, uint32_t offset, uint32_t size, uint32_t typical_us,
                      uint64_t thirds)
{
    flash *self = part->state;
    const uint32_t duration_us = pawl_nor_with_wear(typical_us, thirds, false);
    self->wear_us = duration_us - (uint32_t)(thirds * typical_us / 3);
    self->job.offset = offset;
    self->job.size = size;
    self->job.duration_us = duration_us;
    self->job.erases = self->command != PROGRAM;
    self->busy = true;
    pawl_part_wake_in(part, duration_us);
}

/* What runs past the end of its page wraps to the start. */
static void begin_write(pawl_part *part)
{
    const flash *self = part->state;
    const uint32_t size = self->count - HEADER_SIZE, within = self->address % PAWL_NOR_PAGE;
    const bool wraps = within + size > PAWL_NOR_PAGE;
    begin_job(part, self->address - (wraps ? within : 0), wraps ? PAWL_NOR_PAGE : size,
              (uint32_t)self->program_time, 3);
}

/* Larger erases take as many thirds of a sector's time as a W25Q's do. */
static void begin_erase(pawl_part *part)
{
    const flash *self = part->state;
    const bool is_whole = self->command == ERASE_CHIP || self->command == ERASE_CHIP_TOO;
    const uint32_t size = is_whole                        ? (uint32_t)self->size
                          : self->command == ERASE_64_KIB ? BLOCK
                          : self->command == ERASE_32_KIB ? BLOCK / 2
                          : self->command == ERASE_SECTOR ? PAWL_NOR_SECTOR
                                                          : 0;
    const uint64_t thirds = size >= BLOCK ? size / BLOCK * 10 : size > PAWL_NOR_SECTOR ? 8 : 3;
    if (size && self->count == (is_whole ? 1 : HEADER_SIZE)) {
        begin_job(part, self->address / size * size, size, (uint32_t)self->erase_time, thirds);
    }
}

static void forget_command(flash *self)
{
    self->command = IGNORED;
    self->count = self->address = 0;
}

static void end(pawl_part *part)
{
    flash *self = part->state;
    if (self->command == ENABLE_WRITES || self->command == DISABLE_WRITES) {
        self->writes_enabled = self->command == ENABLE_WRITES;
    } else if (self->command == GO_TO_SLEEP || self->command == WAKE_UP) {
        self->is_asleep = self->command == GO_TO_SLEEP;
    } else if (self->writes_enabled && self->command == PROGRAM && self->count > HEADER_SIZE) {
        begin_write(part);
    } else if (self->writes_enabled) {
        begin_erase(part);
    }
    forget_command(self);
}

static void finish(pawl_part *part)
{
    flash *self = part->state;
    pawl_nor_finish(&self->job, pawl_part_edit_memory(part));
    self->busy = self->writes_enabled = false;
}

static unsigned tears(const pawl_part *part)
{
    return pawl_nor_tears(&((const flash *)part->state)->job);
}

static void lose_power(pawl_part *part, unsigned tear)
{
    flash *self = part->state;
    if (self->busy) {
        pawl_nor_tear(&self->job, pawl_part_edit_memory(part), tear, pawl_part_time_left_us(part));
    }
    pawl_part_wake_in(part, 0);
    forget_command(self);
    self->job = (pawl_nor_job){0};
    self->busy = self->writes_enabled = self->is_asleep = false;
}

const pawl_part_kind pawl_spi_flash_kind = {.name = "spi-flash",
                                            .size = sizeof(flash),
                                            .controls = controls,
                                            .bus = PAWL_ON_SPI,
                                            .spi_modes = 1 << 0 | 1 << 3,
                                            .check = check,
                                            .memory_size = memory_size,
                                            .wake = finish,
                                            .write = write,
                                            .read = read,
                                            .end = end,
                                            .tears = tears,
                                            .lose_power = lose_power};

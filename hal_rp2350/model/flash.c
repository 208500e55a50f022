/* The boot ROM's functions for the flash, and the storage that they may write. */
#include "../link/model_calls.h"
#include "core.h"
#include "machine/board.h"
#include "machine/memory.h"

#include <pawl/harness/parts.h>
#include <pawl/storage.h>

#define CACHED 0x10000000U
#define UNCACHED 0x14000000U
#define CACHE_MAINTENANCE 0x18000000U
#define XIP_END 0x20000000U

enum { STORAGE_OFFSET = (4 << 20) - PAWL_STORAGE_SECTOR - PAWL_STORAGE_SIZE };
enum { LINK_REGISTER = 14, ERASED = 0xFF, MAINTENANCE_SIZE = 1 << 26, CACHE_SIZE = 1 << 14 };

typedef enum { XIP_RUNS, CONNECTED, TAKES_COMMANDS, CACHE_IS_STALE } flash_phase;

static const memory_range storage = {UNCACHED + STORAGE_OFFSET, PAWL_STORAGE_SIZE};
static const memory_range maintenance = {CACHE_MAINTENANCE + MAINTENANCE_SIZE - CACHE_SIZE,
                                         CACHE_SIZE};

void flash_map(void)
{
    pawl_storage_chip_fit();
    memory_map_device(storage);
    memory_map_device(maintenance);
}

bool flash_has(uint32_t address)
{
    return address >= UNCACHED && address < XIP_END;
}

void flash_require_readable(void)
{
    require(chip.flash.phase == XIP_RUNS, "the flash is read while it takes commands");
}

uint32_t flash_read(uint32_t address, unsigned size)
{
    uint32_t value = 0;
    flash_require_readable();
    if (address - storage.start <= storage.size - size) {
        pawl_storage_chip_read(address - storage.start, &value, size);
    }
    return value;
}

/* The model has no cache to maintain. */
void flash_write(uint32_t address)
{
    require(address - maintenance.start < maintenance.size, "a store to the flash, which is lost");
}

static bool lies_in_flash(uint32_t address)
{
    return address >= CACHED && address < XIP_END;
}

/* Returns whether the job may go ahead. */
static bool begin_job(uint32_t offset, uint32_t size, uint32_t unit)
{
    const bool is_sound =
        offset % unit == 0 && size == unit && offset - STORAGE_OFFSET < PAWL_STORAGE_SIZE;
    require(chip.flash.phase >= TAKES_COMMANDS, "the flash is written while code may run from it");
    require(is_sound,
            "the ROM is to write %u bytes of flash at 0x%x; the model takes one page or "
            "sector of the storage",
            size, offset);
    chip.flash.phase = CACHE_IS_STALE;
    return is_sound;
}

/* Bytes that change nothing are left out, so that a tear falls among those that do. */
static void program(uint32_t offset, uint32_t address, uint32_t size)
{
    uint8_t page[PAWL_STORAGE_PAGE];
    if (!begin_job(offset, size, sizeof page)) {
        return;
    }
    if (lies_in_flash(address) || !core_share_memory(address, page, sizeof page, false)) {
        violation("the flash is programmed with bytes that do not lie in RAM");
        return;
    }
    size_t first = 0, end = sizeof page;
    while (first + 1 < end && page[first] == ERASED) {
        first++;
    }
    while (first + 1 < end && page[end - 1] == ERASED) {
        end--;
    }
    pawl_storage_chip_program(offset - STORAGE_OFFSET + (uint32_t)first, page + first, end - first);
}

uint32_t flash_serve_call(unsigned number, uint32_t first, uint32_t second)
{
    require(cpu.primask, "the flash is taken from XIP while a handler, which lies there, may run");
    require(number == PAWL_MODEL_ROM_ENTER_XIP || !lies_in_flash(cpu_get(LINK_REGISTER)),
            "the ROM's functions for the flash are called from the flash, and cannot return there");
    switch (number) {
    case PAWL_MODEL_ROM_CONNECT_FLASH:
        chip.flash.phase = CONNECTED;
        break;
    case PAWL_MODEL_ROM_EXIT_XIP:
        require(chip.flash.phase != XIP_RUNS, "XIP is left before the flash's pins are connected");
        chip.flash.phase = TAKES_COMMANDS;
        break;
    case PAWL_MODEL_ROM_ERASE:
        if (begin_job(first, second, PAWL_STORAGE_SECTOR)) {
            pawl_storage_chip_erase(first - STORAGE_OFFSET);
        }
        break;
    case PAWL_MODEL_ROM_PROGRAM:
        program(first, second, cpu_get(2));
        break;
    case PAWL_MODEL_ROM_POLL_FLASH:
        return pawl_storage_chip_poll();
    case PAWL_MODEL_ROM_FLUSH_CACHE:
        chip.flash.phase = MIN(chip.flash.phase, TAKES_COMMANDS);
        break;
    default:
        require(chip.flash.phase != CACHE_IS_STALE, "XIP is entered again with a stale cache");
        chip.flash.phase = XIP_RUNS;
        break;
    }
    return 0;
}

/* The pico-sdk saves and restores these around its calls. */
block qspi_pads = {
    .name = "PADS_QSPI",
    .base = 0x40040000,
    STORED_IN(chip.registers.qspi_pads),
    .registers = (const register_spec[]){{"GPIO_QSPI", 4, READ_WRITE, 0x1FF, 0x56, 6, 4}, {0}},
};

block qmi = {
    .name = "QMI",
    .base = 0x400D0000,
    STORED_IN(chip.registers.qmi),
    .registers = (const register_spec[]){{"M1", 0x20, READ_WRITE, UINT32_MAX, 0, 5, 4}, {0}},
};

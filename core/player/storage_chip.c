/* The flash behind <pawl/storage.h>. */
#include "../parts/nor.h"
#include "fitting.h"

#include <pawl/storage.h>

_Static_assert((int)PAWL_STORAGE_PAGE == PAWL_NOR_PAGE, "it is NOR flash");

typedef struct {
    uint64_t ready_us;
    pawl_nor_job job;
    uint8_t cells[PAWL_STORAGE_SIZE];
} storage_chip;

static storage_chip *chip;

void pawl_storage_chip_fit(void)
{
    chip = chip ?: pawl_allocate(sizeof *chip, true);
}

void pawl_storage_chip_read(uint32_t offset, void *buffer, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)buffer)[i] = (uint8_t)~chip->cells[offset + i];
    }
}

static void begin_job(uint32_t offset, size_t size, bool erases)
{
    pawl_harness_touch(chip);
    chip->job.offset = offset;
    chip->job.size = (uint32_t)size;
    chip->job.erases = erases;
    chip->job.duration_us =
        pawl_nor_with_wear(erases ? PAWL_NOR_ERASE_US : PAWL_NOR_PROGRAM_US, 3, true);
    chip->ready_us = pawl_port_now().us + chip->job.duration_us;
    pawl_trace_record(PAWL_EVENT_FLASH, pawl_nor_summary(&chip->job).word, 0);
}

void pawl_storage_chip_program(uint32_t offset, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        chip->job.page[(offset + i) % PAWL_NOR_PAGE] = (uint8_t) ~((const uint8_t *)data)[i];
    }
    begin_job(offset, size, false);
}

void pawl_storage_chip_erase(uint32_t offset)
{
    begin_job(offset - offset % PAWL_NOR_SECTOR, PAWL_NOR_SECTOR, true);
}

static void finish(void)
{
    pawl_harness_touch(chip);
    pawl_nor_finish(&chip->job, chip->cells);
    chip->ready_us = 0;
}

static uint32_t time_left_us(void)
{
    return (uint32_t)(chip->ready_us - pawl_min_us(chip->ready_us, pawl_port_now().us));
}

uint32_t pawl_storage_chip_poll(void)
{
    if (!time_left_us()) {
        finish();
    }
    return time_left_us();
}

unsigned pawl_storage_chip_tears(void)
{
    return chip ? pawl_nor_tears(&chip->job) : 1;
}

/* While it has power it goes on by itself. */
void pawl_storage_chip_reset(bool loses_power, unsigned tear)
{
    if (!chip || !chip->job.size) {
        return;
    }
    if (loses_power) {
        pawl_nor_tear(&chip->job, chip->cells, tear, time_left_us());
    }
    finish();
}

void pawl_storage_chip_shift_clock(uint64_t by_us)
{
    if (chip && chip->job.size) {
        pawl_harness_touch(chip);
        chip->ready_us += by_us;
    }
}

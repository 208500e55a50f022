#include "nor.h"

#include <pawl/harness/wear.h>

/* A chip promises no order, so the first tears have none. The rest stop at a place. */
enum { ALL_HALF_DONE, ONLY_THE_END_DONE, FIRST_PLACE };
enum { WRITE_PLACES_MAX = 64, ERASE_PLACES = 4 };

static uint32_t count_places(const pawl_nor_job *job)
{
    return job->erases ? ERASE_PLACES : job->size < WRITE_PLACES_MAX ? job->size : WRITE_PLACES_MAX;
}

unsigned pawl_nor_tears(const pawl_nor_job *job)
{
    return job->size ? FIRST_PLACE + count_places(job) : 1;
}

static uint8_t every_second_bit(unsigned bits)
{
    unsigned kept = 0;
    for (bool keeps = true; bits; bits &= bits - 1, keeps = !keeps) {
        kept |= keeps ? bits & -bits : 0;
    }
    return (uint8_t)kept;
}

static void change(const pawl_nor_job *job, uint8_t *cells, uint32_t from, uint32_t to, bool halves)
{
    for (uint32_t at = job->offset + from; at < job->offset + to; at++) {
        const uint8_t changing =
            job->erases ? cells[at] : job->page[at % PAWL_NOR_PAGE] & ~cells[at];
        cells[at] ^= halves ? every_second_bit(changing) : changing;
    }
}

void pawl_nor_finish(pawl_nor_job *job, uint8_t *cells)
{
    change(job, cells, 0, job->size, false);
    *job = (pawl_nor_job){0};
}

static void stop_at(const pawl_nor_job *job, uint8_t *cells, uint32_t place)
{
    change(job, cells, 0, place, false);
    change(job, cells, place, place + (place < job->size), true);
}

void pawl_nor_tear(pawl_nor_job *job, uint8_t *cells, unsigned tear, uint64_t left_us)
{
    if (!job->size) {
        return;
    }
    const unsigned way = tear % pawl_nor_tears(job);
    if (tear == PAWL_TEAR_BY_TIME) {
        stop_at(job, cells,
                (uint32_t)(job->size * (job->duration_us - left_us) / job->duration_us));
    } else if (way == ALL_HALF_DONE) {
        change(job, cells, 0, job->size, true);
    } else if (way == ONLY_THE_END_DONE) {
        change(job, cells, job->size / 2, job->size, false);
    } else {
        const uint32_t gaps = count_places(job) - 1;
        stop_at(job, cells, gaps ? (way - FIRST_PLACE) * (job->size - 1) / gaps : 0);
    }
    *job = (pawl_nor_job){0};
}

pawl_wear pawl_flash_wear;

uint32_t pawl_nor_with_wear(uint32_t typical_us)
{
    const uint32_t longest_us = typical_us == PAWL_NOR_ERASE_US     ? PAWL_NOR_WORN_ERASE_US
                                : typical_us == PAWL_NOR_PROGRAM_US ? PAWL_NOR_WORN_PROGRAM_US
                                                                    : typical_us;
    pawl_flash_wear.matters |= longest_us != typical_us;
    return pawl_flash_wear.is_worn ? longest_us : typical_us;
}

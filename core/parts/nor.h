/* A write or an erase of NOR flash, and what a loss of power makes of it.
   Cells are stored inverted, so that memory which is zero is erased. */
#pragma once

#include <pawl/harness/event.h>
#include <pawl/part.h>

enum { PAWL_NOR_PAGE = 256, PAWL_NOR_SECTOR = 4096 };

/* A W25Q32JV's typical times, and its longest. */
enum { PAWL_NOR_PROGRAM_US = 400, PAWL_NOR_ERASE_US = 45000 };
enum { PAWL_NOR_WORN_PROGRAM_US = 3000, PAWL_NOR_WORN_ERASE_US = 400000 };

/* What so many thirds of one of those typical times are in this run. Any other time is the test's
   own, and stands. */
uint32_t pawl_nor_with_wear(uint32_t typical_us, uint64_t thirds, bool blocks);

/* Zero is none. */
typedef struct {
    uint32_t offset, size;
    uint32_t duration_us;
    uint32_t erases;
    uint8_t page[PAWL_NOR_PAGE]; /* Of a write: the bits to clear, by their place in the page. */
} pawl_nor_job;

unsigned pawl_nor_tears(const pawl_nor_job *job);

/* Both end the job. `left_us` matters for PAWL_TEAR_BY_TIME. */
void pawl_nor_finish(pawl_nor_job *job, uint8_t *cells);
void pawl_nor_tear(pawl_nor_job *job, uint8_t *cells, unsigned tear, uint64_t left_us);

static inline pawl_flash_summary pawl_nor_summary(const pawl_nor_job *job)
{
    return (pawl_flash_summary){.offset = job->offset, .size = job->size, .erases = job->erases};
}

/* What the latest tear has left, until whoever tells of it has cleared this. */
typedef struct {
    pawl_flash_summary summary;
    uint32_t place;
} pawl_nor_remains;

extern pawl_nor_remains pawl_nor_torn;

#include "nor.h"

#include <pawl/harness/wear.h>

/* A chip promises no order, so only some tears stop at a place. Tokens store their numbers: first
   these two, then the places, and then those that leave a record all but whole, or all but blank.
 */
enum { ALL_HALF_DONE, ONLY_THE_END_DONE, FIRST_PLACE };
enum { FIRST_LACKS_BIT, MIDDLE_LACKS_BIT, LAST_LACKS_BIT, TWO_LACK_BIT, ONLY_LAST_WORD, LATE_WAYS };
enum { WRITE_PLACES_MAX = 64, ERASE_PLACES = 4, WORD = 4 };

pawl_nor_remains pawl_nor_torn;

static uint32_t count_places(const pawl_nor_job *job)
{
    return job->erases ? ERASE_PLACES : job->size < WRITE_PLACES_MAX ? job->size : WRITE_PLACES_MAX;
}

unsigned pawl_nor_tears(const pawl_nor_job *job)
{
    return job->size ? FIRST_PLACE + count_places(job) + LATE_WAYS : 1;
}

static uint8_t every_second_bit(unsigned bits)
{
    unsigned kept = 0;
    for (bool keeps = true; bits; bits &= bits - 1, keeps = !keeps) {
        kept |= keeps ? bits & -bits : 0;
    }
    return (uint8_t)kept;
}

static uint8_t changing_at(const pawl_nor_job *job, const uint8_t *cells, uint32_t place)
{
    const uint32_t at = job->offset + place;
    return job->erases ? cells[at] : job->page[at % PAWL_NOR_PAGE] & ~cells[at];
}

static void change(const pawl_nor_job *job, uint8_t *cells, uint32_t from, uint32_t to, bool halves)
{
    for (uint32_t place = from; place < to; place++) {
        const uint8_t changing = changing_at(job, cells, place);
        cells[job->offset + place] ^= halves ? every_second_bit(changing) : changing;
    }
}

void pawl_nor_finish(pawl_nor_job *job, uint8_t *cells)
{
    change(job, cells, 0, job->size, false);
    *job = (pawl_nor_job){0};
}

static void note(pawl_tear_shape shape, uint32_t place)
{
    pawl_nor_torn.summary.shape = shape;
    pawl_nor_torn.place = place;
}

static void stop_at(const pawl_nor_job *job, uint8_t *cells, uint32_t place)
{
    change(job, cells, 0, place, false);
    change(job, cells, place, place + (place < job->size), true);
    note(PAWL_TEAR_STOPS, place);
}

static void do_only_from(const pawl_nor_job *job, uint8_t *cells, uint32_t place)
{
    change(job, cells, place, job->size, false);
    note(PAWL_TEAR_END_DONE, place);
}

/* The first place from that one on at which any of those bits changes; or else the last. */
static uint32_t find_change(const pawl_nor_job *job, const uint8_t *cells, uint32_t place,
                            uint32_t last, uint8_t bits)
{
    while (place < last && !(changing_at(job, cells, place) & bits)) {
        place++;
    }
    return place;
}

/* One bit that lacks in both a byte and its checksum gets past a sum, and past an XOR. */
static void tear_late(const pawl_nor_job *job, uint8_t *cells, unsigned way)
{
    uint32_t last = job->size - 1;
    while (last && !changing_at(job, cells, last)) {
        last--;
    }
    if (way == ONLY_LAST_WORD) {
        do_only_from(job, cells, last - last % WORD);
        return;
    }
    const uint8_t wanted = way == TWO_LACK_BIT ? changing_at(job, cells, last) : UINT8_MAX;
    const uint32_t first = find_change(job, cells, 0, last, wanted);
    const uint32_t place = way == MIDDLE_LACKS_BIT
                               ? find_change(job, cells, (first + last) / 2, last, wanted)
                           : way == LAST_LACKS_BIT ? last
                                                   : first;
    const unsigned bits = changing_at(job, cells, place) & wanted;
    const uint8_t bit = (uint8_t)(bits & -bits);
    const bool is_pair = way == TWO_LACK_BIT && place != last;
    change(job, cells, 0, job->size, false);
    cells[job->offset + place] ^= bit;
    cells[job->offset + last] ^= is_pair ? bit : 0;
    note(is_pair ? PAWL_TEAR_LACKS_PAIR : PAWL_TEAR_LACKS_BIT, place);
}

void pawl_nor_tear(pawl_nor_job *job, uint8_t *cells, unsigned tear, uint64_t left_us)
{
    if (!job->size) {
        return;
    }
    const unsigned way = tear % pawl_nor_tears(job);
    const uint32_t gaps = count_places(job) - 1;
    pawl_nor_torn.summary = pawl_nor_summary(job);
    if (tear == PAWL_TEAR_BY_TIME) {
        stop_at(job, cells,
                (uint32_t)(job->size * (job->duration_us - left_us) / job->duration_us));
    } else if (way == ALL_HALF_DONE) {
        change(job, cells, 0, job->size, true);
        note(PAWL_TEAR_HALF_DONE, 0);
    } else if (way == ONLY_THE_END_DONE) {
        do_only_from(job, cells, job->size / 2);
    } else if (way - FIRST_PLACE <= gaps) {
        stop_at(job, cells, gaps ? (way - FIRST_PLACE) * (job->size - 1) / gaps : 0);
    } else {
        tear_late(job, cells, way - FIRST_PLACE - count_places(job));
    }
    *job = (pawl_nor_job){0};
}

bool (*pawl_flash_is_worn)(uint32_t erase_us, bool blocks);

uint32_t pawl_nor_with_wear(uint32_t typical_us, uint64_t thirds, bool blocks)
{
    const uint32_t longest_us = typical_us == PAWL_NOR_ERASE_US     ? PAWL_NOR_WORN_ERASE_US
                                : typical_us == PAWL_NOR_PROGRAM_US ? PAWL_NOR_WORN_PROGRAM_US
                                                                    : typical_us;
    const uint32_t worn_us = (uint32_t)(thirds * longest_us / 3);
    const bool is_worn = longest_us != typical_us && pawl_flash_is_worn &&
                         pawl_flash_is_worn(typical_us == PAWL_NOR_ERASE_US ? worn_us : 0, blocks);
    return is_worn ? worn_us : (uint32_t)(thirds * typical_us / 3);
}

/* Each store in the code is tried twice when it is first met, over zeros and over ones. The bits
   that keep both values up to the next hook are the ones that it does not write. */
#include "stores.h"

#include <string.h>

enum { TRIED_SIZE_MAX = 64 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker names it. */
extern char _etext[];

uint8_t *pawl_store_kinds;

static struct {
    uint8_t *bytes;
    size_t size;
    uint8_t fill;
    unsigned finished;
    uint8_t old[TRIED_SIZE_MAX];
    uint8_t written[TRIED_SIZE_MAX];
} trial;

void pawl_stores_start(void)
{
    pawl_store_kinds = pawl_host_reserve((uintptr_t)_etext, false);
}

/* The bytes are put back by hand, as they may lie outside the state. */
static void finish_trial(void)
{
    for (size_t i = 0; i < trial.size; i++) {
        trial.written[i] |= trial.bytes[i] ^ trial.fill;
    }
    memcpy(trial.bytes, trial.old, trial.size);
    trial.finished++;
    pawl_machine_stop(PAWL_STOP_END);
}

static unsigned conclude(size_t whole_size)
{
    size_t first = 0;
    while (first < trial.size && !trial.written[first]) {
        first++;
    }
    bool writes_all = true;
    for (size_t i = 0; i < trial.size; i++) {
        writes_all &= trial.written[i] == UINT8_MAX;
    }
    if (trial.finished == PAWL_TRIALS && first == trial.size) {
        return PAWL_STORE_COPY;
    }
    return trial.finished < PAWL_TRIALS || writes_all || whole_size > TRIED_SIZE_MAX
               ? PAWL_STORE_PLAIN
               : PAWL_STORE_BIT_FIELD + (unsigned)(first / PAWL_WORD);
}

unsigned pawl_stores_examine(pawl_access store)
{
    memset(&trial, 0, sizeof trial);
    trial.bytes = store.address;
    trial.size = store.size < TRIED_SIZE_MAX ? store.size : TRIED_SIZE_MAX;
    const unsigned round = pawl_machine_try();
    if (round) {
        trial.fill = round == 1 ? UINT8_MAX : 0;
        memcpy(trial.old, trial.bytes, trial.size);
        memset(trial.bytes, trial.fill, trial.size);
        pawl_access_unfinished = finish_trial;
        return PAWL_STORE_UNKNOWN;
    }
    const unsigned kind = conclude(store.size);
    if (trial.finished == PAWL_TRIALS) {
        pawl_store_kinds[(uintptr_t)store.code] = (uint8_t)kind;
    }
    return kind;
}

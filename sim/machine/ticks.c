#include "ticks.h"

#include "machine.h"
#include "machine/nvic.h"
#include "trial.h"

#include <glib.h>

/* A count that divides the tick down to seconds starts again within so many. */
enum { WAITS_WATCHED = 1100, TICKS_LEAST = 64, EARLY_COUNT_MAX = 1 << 16 };

typedef struct {
    uint32_t value;
    uint32_t ticks; /* At which it has risen by one. */
    bool has_jumped;
} candidate;

static GHashTable *counters; /* From addresses to candidates. */

static void note_store(const access_record *made)
{
    if (!made->is_write) {
        return;
    }
    void *address = GUINT_TO_POINTER(made->address);
    const bool is_of_tick = cpu.vector == VECTOR_SYSTICK;
    candidate *known = g_hash_table_lookup(counters, address);
    if (known) {
        known->has_jumped |= made->value != known->value + 1;
        known->value = made->value;
        known->ticks += is_of_tick;
    } else if (is_of_tick && made->size == sizeof(uint32_t)) {
        g_hash_table_insert(counters, address,
                            g_memdup2(&(candidate){.value = made->value}, sizeof(candidate)));
    }
}

static gboolean is_no_counter(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    const candidate *each = value;
    return each->has_jumped || each->ticks < TICKS_LEAST;
}

void ticks_learn(void)
{
    if (!counters) {
        counters = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        trial_run(&(trial_plan){.waits = WAITS_WATCHED, .observer = note_store});
        g_hash_table_foreach_remove(counters, is_no_counter, NULL);
    }
}

/* A kernel may start the tick a second time, with a count of its own. */
void ticks_advance(uint64_t by_us)
{
    if (!counters || !by_us) {
        return;
    }
    GHashTableIter each;
    void *address;
    for (g_hash_table_iter_init(&each, counters); g_hash_table_iter_next(&each, &address, NULL);) {
        const uint32_t count = memory_word(GPOINTER_TO_UINT(address));
        const uint32_t later = count + (uint32_t)(by_us / G_TIME_SPAN_MILLISECOND);
        if (count < EARLY_COUNT_MAX) {
            memory_write(GPOINTER_TO_UINT(address), &later, sizeof later);
        }
    }
}

bool ticks_are_read(const access_record *made)
{
    return counters && !made->is_write && cpu.vector != VECTOR_SYSTICK &&
           g_hash_table_contains(counters, GUINT_TO_POINTER(made->address));
}

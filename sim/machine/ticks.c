#include "ticks.h"

#include "machine.h"
#include "machine/nvic.h"
#include "machine/systick.h"
#include "trial.h"

#include <glib.h>

/* The first is more than a run without steps takes to judge a wrap. */
enum { WAITS_WATCHED = 1100, TICKS_LEAST = 64, EARLY_COUNT_MAX = 1 << 16 };

typedef struct {
    uint32_t value, rise;
    uint32_t ticks; /* At which it has risen. */
    uint64_t period_us;
    bool has_value, has_jumped;
} candidate;

static GHashTable *counters; /* From addresses to candidates. */

static bool has_restarted(void)
{
    return machine_clock_us() < board_now_us();
}

static void note_store(const access_record *made)
{
    if (!made->is_write || has_restarted()) {
        return;
    }
    void *address = GUINT_TO_POINTER(made->address);
    const bool is_of_tick = cpu.vector == VECTOR_SYSTICK;
    candidate *known = g_hash_table_lookup(counters, address);
    if (!known && is_of_tick && made->size == sizeof(uint32_t)) {
        known = g_new0(candidate, 1);
        g_hash_table_insert(counters, address, known);
    }
    if (!known || !(known->has_value || is_of_tick)) {
        return;
    }
    if (known->has_value) {
        known->rise = known->rise ?: made->value - known->value;
        known->has_jumped |= made->value != known->value + known->rise;
        known->ticks += is_of_tick;
        known->period_us = systick_period_us() ?: known->period_us;
    }
    known->has_value = true;
    known->value = made->value;
}

static void forget_value(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    ((candidate *)value)->has_value = false;
}

/* A time counts in units that divide the tick. */
static gboolean is_no_counter(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    const candidate *each = value;
    return each->has_jumped || each->ticks < TICKS_LEAST || !each->rise ||
           each->period_us % each->rise;
}

static void note_rate(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    const candidate *each = value;
    uint64_t *count_us = &machine_given.job->progress.count_us;
    *count_us = MIN(*count_us ?: UINT64_MAX, each->period_us / each->rise);
}

/* A count that the firmware starts again, as to divide the tick, never gets far. */
void ticks_learn(void)
{
    if (counters) {
        return;
    }
    counters = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    trial_run(&(trial_plan){.waits = WAITS_WATCHED, .observer = note_store});
    if (subject.has_steps && g_hash_table_size(counters)) {
        g_hash_table_foreach(counters, forget_value, NULL);
        trial_run(
            &(trial_plan){UINT32_MAX, has_restarted, .observer = note_store, .plays_steps = true});
    }
    g_hash_table_foreach_remove(counters, is_no_counter, NULL);
    g_hash_table_foreach(counters, note_rate, NULL);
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

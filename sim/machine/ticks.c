#include "ticks.h"

#include "machine.h"
#include "machine/nvic.h"
#include "machine/systick.h"
#include "stamps.h"
#include "trial.h"

#include <glib.h>

enum {
    WAITS_WATCHED = 5000, /* More than a run without steps takes to judge a wrap. */
    WATCHED_US = 30000000,
    WAITS_PER_PROBE = 24,
    TICKS_LEAST = 64,
    EARLY_COUNT_MAX = 1 << 16,
};

typedef struct {
    uint64_t time_us;
    uint32_t value;
} store;

/* A word that SysTick's handler writes. */
typedef struct {
    store first, last;
    uint32_t rise;
    uint32_t ticks; /* At which it has risen. */
    uint64_t period_us;
    bool has_value, has_jumped;
} candidate;

/* From addresses to candidates. */
static GHashTable *counters;

/* From addresses to the steps at which they are first read, before the tick starts. */
static GHashTable *early_readings;

static bool has_restarted(void)
{
    return machine_clock_us() < board_now_us();
}

/* ---- Counts of ticks ---- */

static void note_count(const access_record *made, bool may_add)
{
    const bool is_of_tick = cpu.vector == VECTOR_SYSTICK;
    void *address = GUINT_TO_POINTER(made->address);
    candidate *known = g_hash_table_lookup(counters, address);
    if (!known && may_add && is_of_tick && made->size == sizeof(uint32_t)) {
        known = g_new0(candidate, 1);
        g_hash_table_insert(counters, address, known);
    }
    if (!known || !(known->has_value || is_of_tick)) {
        return;
    }
    if (known->has_value) {
        known->rise = known->rise ?: made->value - known->last.value;
        known->has_jumped |= made->value != known->last.value + known->rise;
        known->ticks += is_of_tick;
        known->period_us = systick_period_us() ?: known->period_us;
    }
    known->last = (store){board_now_us(), made->value};
    known->first = known->has_value ? known->first : known->last;
    known->has_value = true;
}

/* A time counts in units that divide the tick. */
static gboolean is_no_counter(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    const candidate *each = value;
    return each->has_jumped || each->ticks < TICKS_LEAST || !each->rise ||
           each->period_us % each->rise;
}

/* The handler may count only some of its ticks. */
static void note_rate(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    const candidate *each = value;
    const uint64_t ticks_per_rise = (each->last.time_us - each->first.time_us) * each->rise /
                                    each->period_us /
                                    MAX(each->last.value - each->first.value, each->rise);
    uint64_t *count_us = &machine_given.job->progress.count_us;
    *count_us = MIN(*count_us ?: UINT64_MAX, MAX(ticks_per_rise, 1) * each->period_us / each->rise);
}

/* ---- A count that starts again only later, as for a minute or an hour, never gets far ---- */

static uint32_t probed_modulus;

static void bring_near_modulus(void *address, void *value, void *data G_GNUC_UNUSED)
{
    candidate *each = value;
    each->last.value = probed_modulus - 2 * each->rise;
    memory_write(GPOINTER_TO_UINT(address), &each->last.value, sizeof each->last.value);
}

static bool set_counts_once(void)
{
    if (probed_modulus && machine.stop == STOP_IDLE) {
        g_hash_table_foreach(counters, bring_near_modulus, NULL);
        probed_modulus = 0;
    }
    return has_restarted();
}

static void note_probed_count(const access_record *made)
{
    if (made->is_write && !probed_modulus && cpu.vector == VECTOR_SYSTICK) {
        note_count(made, false);
    }
}

static void probe(uint64_t modulus)
{
    probed_modulus = (uint32_t)modulus;
    trial_run(&(trial_plan){WAITS_PER_PROBE, set_counts_once, .observer = note_probed_count,
                            .takes_code_for_waits = true});
}

static void probe_round_moduli(trial_outcome outcome G_GNUC_UNUSED)
{
    static const unsigned leads[] = {10, 12, 15, 18, 20, 25, 30, 36, 40, 50, 60, 72, 80, 90, 864};
    g_hash_table_foreach_remove(counters, is_no_counter, NULL);
    g_hash_table_foreach(counters, note_rate, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(leads) && g_hash_table_size(counters); i++) {
        for (uint64_t modulus = 100 * leads[i]; modulus < 100000000; modulus *= 10) {
            probe(modulus);
        }
    }
    for (unsigned bits = 12; bits <= 24 && g_hash_table_size(counters); bits++) {
        probe(UINT64_C(1) << bits);
    }
}

/* ---- Learning ---- */

static void note_store(const access_record *made)
{
    if (made->is_write && !has_restarted()) {
        note_count(made, true);
    }
}

static void note_access(const access_record *made)
{
    void *address = GUINT_TO_POINTER(made->address);
    if (!made->is_write && !board_now_us() && !systick_period_us() &&
        !g_hash_table_contains(early_readings, address)) {
        g_hash_table_insert(early_readings, address, GSIZE_TO_POINTER(cpu_history.step));
    }
    note_store(made);
    if (cpu.vector != VECTOR_SYSTICK && !has_restarted()) {
        stamps_note_access(made);
    }
}

static bool has_watched_enough(void)
{
    return subject_time_us() >= WATCHED_US;
}

static void forget_value(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    ((candidate *)value)->has_value = false;
}

void ticks_learn(void)
{
    if (counters) {
        return;
    }
    counters = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    early_readings = g_hash_table_new(NULL, NULL);
    const uint64_t work = subject_work; /* The search measures a run by its work. */
    trial_run(&(trial_plan){WAITS_WATCHED, has_watched_enough, .conclude = probe_round_moduli,
                            .observer = note_access, .takes_code_for_waits = true});
    if (subject.has_steps && g_hash_table_size(counters)) {
        g_hash_table_foreach(counters, forget_value, NULL);
        trial_run(&(trial_plan){UINT32_MAX, has_restarted, .observer = note_store,
                                .plays_steps = true, .takes_code_for_waits = true});
    }
    g_hash_table_foreach_remove(counters, is_no_counter, NULL);
    stamps_conclude(machine_given.job->progress.count_us ?: G_TIME_SPAN_MILLISECOND);
    subject_work = work;
}

uint64_t ticks_first_reading_step(void)
{
    uint64_t first = machine_is_foreign() ? UINT64_MAX : cpu_history.step;
    g_autoptr(GList) addresses = counters ? g_hash_table_get_keys(counters) : NULL;
    for (const GList *each = addresses; each; each = each->next) {
        /* One that has none comes out as the largest number. */
        first = MIN(first, GPOINTER_TO_SIZE(g_hash_table_lookup(early_readings, each->data)) - 1);
    }
    return first;
}

void ticks_advance_word(uint32_t address, uint32_t by)
{
    const uint32_t count = memory_word(address), later = count + by;
    if (count < EARLY_COUNT_MAX) {
        memory_write(address, &later, sizeof later);
    }
}

/* A kernel may start the tick a second time, with a count of its own. */
void ticks_advance(uint64_t by_us, bool is_first)
{
    const uint32_t by = (uint32_t)(by_us / G_TIME_SPAN_MILLISECOND);
    g_autoptr(GList) addresses = counters && by ? g_hash_table_get_keys(counters) : NULL;
    if (is_first && by) {
        stamps_advance(by);
    }
    for (const GList *each = addresses; each; each = each->next) {
        ticks_advance_word(GPOINTER_TO_UINT(each->data), by);
    }
}

bool ticks_are_read(const access_record *made)
{
    return counters && !made->is_write && cpu.vector != VECTOR_SYSTICK &&
           g_hash_table_contains(counters, GUINT_TO_POINTER(made->address));
}

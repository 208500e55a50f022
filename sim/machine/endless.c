/* A loop is endless if nothing that it changes has a say in where it goes. So two turns are run,
   and then run again with other values in all that the first turn changed. Each time the way
   through the code is digested, with all that its branches test and each address that it touches.
 */
#include "endless.h"

#include "access.h"
#include "link.h"
#include "machine.h"
#include "machine/models.h"
#include "machine/state.h"
#include "story.h"
#include "thumb.h"

#include <glib.h>

enum { CENSUS_SHARE = 8, CENSUS_STEPS_MAX = 1 << 18, TURNS_SEEN = 3, REGISTERS = THUMB_SP };

static struct {
    GHashTable *counts; /* From an instruction to how often it ran. */
    GHashTable *stores; /* From an address to the first store there in the turn. */
    uint32_t anchor;
    unsigned turns_left;
    uint64_t way, flags;
    bool is_opaque;
    bool has_left; /* The code that the census has met. */
} trial;

/* Returns false if the firmware does anything but run. */
static bool run_for(uint64_t steps)
{
    cpu_stops = (cpu_stop_rules){.forced = cpu_history.step + steps, .filter = NO_POINTS};
    machine_plan_look(LOOK_FOR_LOOPS, UINT64_MAX, 0);
    machine_run(NULL);
    return machine.stop == STOP_POINT && machine_history.look_steps[LOOK_FOR_LOOPS] == UINT64_MAX;
}

/* ---- The census ---- */

static void count_instruction(void)
{
    void *key = GUINT_TO_POINTER(cpu.pc);
    if (!models_is_mid_access()) {
        g_hash_table_insert(trial.counts, key, (char *)g_hash_table_lookup(trial.counts, key) + 1);
    }
}

/* Of the instructions that recur, the rarest marks a whole turn of the outermost loop. But if
   any is rarer still, there is a loop further out, of which too little has been seen. */
static uint32_t find_anchor(uint64_t steps, bool *is_outermost)
{
    cpu_tracer = count_instruction;
    const bool has_run = run_for(steps);
    uint64_t rarest = UINT64_MAX, least = UINT64_MAX;
    GHashTableIter each;
    void *pc, *count;
    for (g_hash_table_iter_init(&each, trial.counts); g_hash_table_iter_next(&each, &pc, &count);) {
        least = MIN(least, GPOINTER_TO_UINT(count));
        if (GPOINTER_TO_UINT(count) > TURNS_SEEN &&
            memory_note(GPOINTER_TO_UINT(pc))->kind == THUMB_PLAIN) {
            rarest = MIN(rarest, (uint64_t)GPOINTER_TO_UINT(count) << 32 | GPOINTER_TO_UINT(pc));
        }
    }
    *is_outermost = least + 1 >= rarest >> 32;
    return has_run && rarest != UINT64_MAX ? (uint32_t)rarest : 0;
}

/* ---- Turns ---- */

static void note_steering(void)
{
    const thumb_steering steering =
        thumb_decode_steering(memory_code(cpu.pc), memory_note(cpu.pc)->it_state);
    uint64_t sources = steering.reads_carry ? trial.flags : 0;
    for (unsigned bits = steering.sources; bits; bits &= bits - 1) {
        sources = hash_add(sources, cpu_get((unsigned)__builtin_ctz(bits)));
    }
    trial.is_opaque |= steering.is_opaque;
    trial.flags = steering.sets_flags ? sources : trial.flags;
    trial.way = hash_add_two(trial.way, cpu.pc,
                             steering.tests_flags  ? trial.flags
                             : steering.sets_flags ? 0
                                                   : sources);
}

static void note_access(const access_record *made)
{
    trial.way = hash_add(trial.way, made->address);
    void *key = GUINT_TO_POINTER(made->address);
    if (trial.stores && made->is_write && !g_hash_table_contains(trial.stores, key)) {
        g_hash_table_insert(trial.stores, key, g_memdup2(made, sizeof *made));
    }
}

static void count_turn(void)
{
    if (cpu.pc == trial.anchor && !models_is_mid_access() && !trial.turns_left--) {
        cpu_stops.forced = cpu_history.step + 1;
        cpu_attend();
    }
    note_steering();
}

/* From just behind the anchor to there again. Returns the digest of the way, or 0. */
static uint64_t run_turns(unsigned turns, uint64_t steps)
{
    trial.turns_left = turns - 1;
    trial.way = trial.flags = 0;
    cpu_tracer = count_turn;
    return run_for(steps) && trial.turns_left == UINT32_MAX ? trial.way : 0;
}

/* ---- What a turn changes ---- */

typedef struct {
    uint32_t registers; /* A bit for each. */
    GArray *stores;     /* Of access_record. */
} changes;

static uint32_t value_at(const access_record *store)
{
    uint32_t value = 0;
    memory_read(store->address, &value, store->size);
    return value;
}

static changes find_changes(uint64_t steps)
{
    uint32_t after[REGISTERS];
    trial.stores = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    run_turns(1, steps);
    for (unsigned number = 0; number < REGISTERS; number++) {
        after[number] = cpu_get(number);
    }
    g_autoptr(GHashTable) stores = g_steal_pointer(&trial.stores);
    g_autoptr(GList) all = g_hash_table_get_values(stores);
    for (const GList *each = all; each; each = each->next) {
        ((access_record *)each->data)->value = value_at(each->data);
    }
    state_restore();
    changes found = {.stores = g_array_new(false, false, sizeof(access_record))};
    for (unsigned number = 0; number < REGISTERS; number++) {
        found.registers |= (uint32_t)(after[number] != cpu_get(number)) << number;
    }
    for (const GList *each = all; each; each = each->next) {
        if (((access_record *)each->data)->value != value_at(each->data)) {
            g_array_append_vals(found.stores, each->data, 1);
        }
    }
    return found;
}

/* All ones show what a carry would reach, and the complement all else. One ends a countdown. */
typedef enum { TO_COMPLEMENT, TO_ALL_ONES, TO_ONE } perturbation;

static uint32_t perturbed(uint32_t value, perturbation how)
{
    return how == TO_COMPLEMENT ? ~value : how == TO_ALL_ONES ? UINT32_MAX : 1;
}

static void perturb(const changes *changed, perturbation how)
{
    for (unsigned bits = changed->registers; bits; bits &= bits - 1) {
        const unsigned number = (unsigned)__builtin_ctz(bits);
        cpu_set(number, perturbed(cpu_get(number), how));
    }
    for (unsigned i = 0; i < changed->stores->len; i++) {
        const access_record *store = &g_array_index(changed->stores, access_record, i);
        const uint32_t value = perturbed(value_at(store), how);
        memory_write(store->address, &value, store->size);
    }
}

static bool is_unsteered(uint64_t steps)
{
    const changes changed = find_changes(steps);
    const uint64_t hardware = state_digest_large();
    const uint64_t way = run_turns(2, steps);
    bool is_alike = way && hardware == state_digest_large() && !trial.is_opaque;
    for (perturbation how = TO_COMPLEMENT; how <= TO_ALL_ONES && is_alike; how++) {
        state_restore();
        perturb(&changed, how);
        is_alike = run_turns(2, steps) == way;
    }
    g_array_unref(changed.stores);
    return is_alike;
}

/* ---- A loop that its own variables steer ---- */

static void watch_for_other_code(void)
{
    if (!trial.has_left && !g_hash_table_contains(trial.counts, GUINT_TO_POINTER(cpu.pc))) {
        trial.has_left = true;
        cpu_stops.forced = cpu_history.step + 1;
        cpu_attend();
    }
}

/* A delay that counts is left once its count is another, or else in time. To take it for a wait
   would leave out all the code behind it. */
static bool stays(uint64_t steps, uint64_t steps_ahead)
{
    const changes changed = find_changes(steps);
    trial.has_left = false;
    cpu_tracer = watch_for_other_code;
    for (perturbation how = TO_COMPLEMENT; how <= TO_ONE && !trial.has_left; how++) {
        perturb(&changed, how);
        const bool has_run = run_for(steps);
        trial.has_left &= has_run;
        state_restore();
    }
    g_array_unref(changed.stores);
    access_observer = NULL;
    return !trial.has_left && run_for(steps_ahead) && !trial.has_left;
}

static endless_verdict examine(uint64_t steps, uint64_t steps_ahead)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    trial.counts = counts;
    bool is_outermost;
    endless_verdict verdict = {.anchor = find_anchor(steps, &is_outermost)};
    state_restore();
    trial.anchor = verdict.anchor;
    trial.is_opaque = false;
    access_observer = note_access;
    if (verdict.anchor && is_outermost && run_turns(1, steps)) {
        state_save();
        verdict.is_endless = is_unsteered(steps);
        state_restore();
        verdict.stays = !verdict.is_endless && steps_ahead && stays(steps, steps_ahead);
        state_pop();
    }
    return verdict;
}

endless_verdict endless_examine(uint64_t stretch, uint64_t steps_ahead)
{
    const cpu_stop_rules stops = cpu_stops;
    const access_watch watch = access_set_watch(ACCESS_ALL_POINTS);
    void (*const observer)(const access_record *made) = g_steal_pointer(&access_observer);
    link_set_trial(true);
    state_save();
    const uint64_t steps = MIN(stretch / CENSUS_SHARE, MAX(steps_ahead / 4, CENSUS_STEPS_MAX));
    const endless_verdict verdict = examine(steps, steps_ahead);
    state_pop();
    link_set_trial(false);
    cpu_tracer = NULL;
    access_observer = observer;
    access_set_watch(watch);
    cpu_stops = stops;
    return verdict;
}

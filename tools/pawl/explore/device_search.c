/* Searches an emulated device, which resets itself between schedules.

   Every schedule tells where a longer one could differ: at a later choice, or by a landing within a
   window. A sweep then tries each instruction of that window in turn. It ends early at a state that
   has been seen, from which all is known, and so also in a loop that waits. Schedules with fewer
   landings come first, so the first failure needs no shrinking. */
#include "../display.h"
#include "device_run.h"

#include <inttypes.h>

/* Ticks that are finer than instructions can land on the same one twice, but not this often. */
enum { REPEATS_OF_A_LOOP = 4 };

typedef struct {
    GArray *moves;
    unsigned landings;
    uint64_t from, to, step; /* The window behind the last move. */
} sweep;

typedef struct {
    device_job job;
    const search_order *order;
    device *running;
    exploration *report;
    GQueue sweeps;
    GHashTable *seen;
    GRand *random;
    display screen;
    int64_t start_us;
    uint64_t entry_ticks; /* How late a landing is where nothing is masked. */
    unsigned covered;     /* As in search_reach. */
    bool lands_masked;
    bool lost_patience, stalled, left_out, too_long;
    GError *error;
} search;

/* What a run tells. */
typedef struct {
    bool has_landed;
    uint64_t position, options, state;
    GArray *choices; /* Of pawl_schedule_move, with the number of options. */
    sweep window;
} news;

static void free_sweep(void *entry)
{
    g_array_unref(((sweep *)entry)->moves);
    g_free(entry);
}

static uint64_t setting_of(const search *state, setting which)
{
    return state->order->chosen.values[which];
}

static bool must_stop(search *state)
{
    exploration *report = state->report;
    report->elapsed_us = (uint64_t)(g_get_monotonic_time() - state->start_us);
    if (report->outcome == SEARCH_EXHAUSTED &&
        (report->elapsed_us >= setting_of(state, SETTING_TIME) ||
         report->schedules >= setting_of(state, SETTING_SCHEDULES))) {
        report->outcome = SEARCH_STOPPED;
    }
    return state->error || report->outcome != SEARCH_EXHAUSTED;
}

static GArray *extended(const GArray *moves, pawl_schedule_move move)
{
    GArray *longer = g_array_copy((GArray *)moves);
    return g_array_append_val(longer, move);
}

static void read_news(search *state, const session *run, unsigned landings, news *told)
{
    unsigned index = 0;
    for (const pawl_message *message; (message = device_next_news(run, &index));) {
        const uint64_t *values = message->landing.values;
        switch (message->landing.news) {
        case PAWL_LANDED:
            told->has_landed = --landings == 0;
            told->position = values[0];
            told->options = values[1];
            told->state = values[2] + told->options; /* Time can bring an option within reach. */
            break;
        case PAWL_LANDING_MAY_CHOOSE: {
            const pawl_schedule_move choice = {(uint32_t)values[0], true,
                                               (uint16_t)MIN(values[1], UINT16_MAX)};
            state->too_long |= values[1] > UINT16_MAX;
            g_array_append_val(told->choices, choice);
            break;
        }
        case PAWL_LANDING_MAY_LAND:
            told->window = (sweep){.from = values[0], .to = values[1], .step = MAX(values[2], 1)};
            break;
        default:
            state->lands_masked |= message->landing.news == PAWL_LANDING_MAY_LAND_MASKED;
            state->lost_patience |= message->landing.news == PAWL_LANDING_LOST_PATIENCE;
            state->stalled |= message->landing.news == PAWL_LANDING_STALL_TOO_LONG;
        }
    }
}

/* Returns false if the search is over. The caller frees the choices either way. */
static bool try_schedule(search *state, const GArray *moves, unsigned landings, news *told)
{
    *told = (news){.choices = g_array_new(false, false, sizeof(pawl_schedule_move))};
    g_autoptr(session) run =
        must_stop(state) ? NULL : device_play(&state->job, state->running, moves, &state->error);
    if (!run) {
        return false;
    }
    g_autofree char *progress =
        g_strdup_printf("%" PRIu64 " schedules", ++state->report->schedules);
    display_progress(&state->screen, state->job.test, progress);
    if (run->verdict.verdict.outcome != PAWL_VERDICT_PASSED) {
        finding *found = device_confirm(&state->job, moves, &state->error);
        if (found) {
            found->is_fewest = !setting_of(state, SETTING_RANDOM) && state->order->shards == 1;
            exploration_add(state->report, found);
        }
        return false;
    }
    read_news(state, run, landings, told);
    return true;
}

static bool may_extend(search *state, const GArray *moves, const news *told)
{
    const bool is_full = moves->len == PAWL_SCHEDULE_MOVES_MAX;
    state->too_long |= is_full && (told->choices->len || told->window.step);
    return !is_full;
}

static bool may_land(search *state, unsigned landings, const news *told)
{
    const bool is_allowed = landings < setting_of(state, SETTING_INTERRUPTIONS);
    state->left_out |= told->window.step && !is_allowed;
    return told->window.step && is_allowed;
}

static void visit(search *state, const GArray *moves, unsigned landings);

/* Choices are tried at once, as they cost no interruption. The sweep waits its turn. */
static void branch_out(search *state, const GArray *moves, unsigned landings, const news *told)
{
    if (!may_extend(state, moves, told)) {
        return;
    }
    if (may_land(state, landings, told)) {
        sweep *later = g_memdup2(&told->window, sizeof *later);
        later->moves = g_array_copy((GArray *)moves);
        later->landings = landings;
        g_queue_push_tail(&state->sweeps, later);
    }
    for (unsigned i = 0; i < told->choices->len; i++) {
        pawl_schedule_move choice = g_array_index(told->choices, pawl_schedule_move, i);
        const unsigned count = choice.option;
        for (choice.option = 1; choice.option < count && !must_stop(state); choice.option++) {
            g_autoptr(GArray) longer = extended(moves, choice);
            visit(state, longer, landings);
        }
    }
}

static void visit(search *state, const GArray *moves, unsigned landings)
{
    news told;
    if (try_schedule(state, moves, landings, &told)) {
        branch_out(state, moves, landings, &told);
    }
    g_array_unref(told.choices);
}

/* The first option has been run already, to learn what there is. */
static void take_options(search *state, const sweep *along, pawl_schedule_move landing,
                         const news *first)
{
    /* Every shard sweeps for the first landing, and goes on from its share of the states. */
    if (!along->landings && first->state % state->order->shards != state->order->shard) {
        return;
    }
    for (; landing.option < first->options; landing.option++) {
        g_autoptr(GArray) moves = extended(along->moves, landing);
        if (landing.option == 0) {
            branch_out(state, moves, along->landings + 1, first);
        } else {
            visit(state, moves, along->landings + 1);
        }
    }
}

static bool is_new(search *state, uint64_t digest)
{
    return g_hash_table_add(state->seen, g_memdup2(&digest, sizeof digest)) ||
           setting_of(state, SETTING_NO_REDUCTIONS);
}

static void run_sweep(search *state, const sweep *along)
{
    struct {
        uint64_t state, position, lateness;
    } last = {.lateness = UINT64_MAX};
    unsigned repeats = 0;
    for (uint64_t position = along->from; position <= along->to; position += along->step) {
        const pawl_schedule_move landing = {.position = (uint32_t)position};
        g_autoptr(GArray) moves = extended(along->moves, landing);
        news told;
        bool goes_on = try_schedule(state, moves, along->landings + 1, &told) && told.has_landed;
        const bool has_moved = told.position != last.position;
        if (goes_on && told.state == last.state) {
            repeats += has_moved;
            goes_on = repeats < REPEATS_OF_A_LOOP;
        } else if (goes_on && (goes_on = is_new(state, told.state))) {
            repeats = 0;
            take_options(state, along, landing, &told);
        }
        g_array_unref(told.choices);
        if (!goes_on) {
            return;
        }

        /* One landing can be prompt by chance, when the harness stops the firmware anyway. */
        const uint64_t lateness = told.position - position;
        if (has_moved) {
            state->entry_ticks = MIN(state->entry_ticks, MAX(lateness, last.lateness));
        }
        last = (typeof(last)){told.state, told.position, lateness};
        /* All landings in a masked stretch come at its end. */
        position += state->lands_masked ? 0 : lateness - MIN(lateness, state->entry_ticks);
    }
}

static void exhaust(search *state)
{
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(pawl_schedule_move));
    visit(state, none, 0);
    while (state->sweeps.length && !must_stop(state)) {
        sweep *along = g_queue_pop_head(&state->sweeps);
        state->covered = state->too_long ? 0 : along->landings + 1;
        run_sweep(state, along);
        free_sweep(along);
    }
    if (state->too_long && state->report->outcome == SEARCH_EXHAUSTED) {
        state->report->outcome = SEARCH_STOPPED;
    }
}

static uint32_t below(search *state, uint64_t count)
{
    return (uint32_t)g_rand_int_range(state->random, 0, (int32_t)MIN(count, INT32_MAX));
}

/* Adds a move at random. Returns false if none can follow. */
static bool wander(search *state, GArray *moves, unsigned *landings, const news *told)
{
    const bool can_land = may_land(state, *landings, told);
    if (!may_extend(state, moves, told) || !(can_land || told->choices->len)) {
        return false;
    }
    pawl_schedule_move move;
    if (can_land && (!told->choices->len || g_rand_boolean(state->random))) {
        move =
            (pawl_schedule_move){.position = (uint32_t)told->window.from +
                                             below(state, told->window.to - told->window.from + 1),
                                 .option = (uint16_t)below(state, UINT16_MAX)};
        ++*landings;
    } else {
        move = g_array_index(told->choices, pawl_schedule_move, below(state, told->choices->len));
        move.option = (uint16_t)below(state, move.option);
    }
    g_array_append_val(moves, move);
    return true;
}

static void sample(search *state)
{
    while (!must_stop(state)) {
        g_autoptr(GArray) moves = g_array_new(false, false, sizeof(pawl_schedule_move));
        unsigned landings = 0;
        for (bool goes_on = true; goes_on;) {
            news told;
            goes_on = try_schedule(state, moves, landings, &told) &&
                      wander(state, moves, &landings, &told);
            g_array_unref(told.choices);
        }
    }
    if (state->report->outcome == SEARCH_STOPPED && state->report->schedules) {
        state->report->outcome = SEARCH_SAMPLED;
    }
}

static void add_bounds(search *state)
{
    exploration *report = state->report;
    const search_reach reach = {
        .covered = state->covered,
        .limit = state->too_long ? "120 moves in a schedule, or of 65535 values in a choice" : NULL,
        .left_out = state->left_out,
        .stalled = state->stalled,
    };
    explorer_add_bounds(report, state->order, reach);
    exploration_add_bound(report, "Interrupts land before each instruction of the checked build. "
                                  "States that differ only in the time count as one.");
    if (state->lands_masked) {
        exploration_add_bound(report, "What lands inside an IT block is put off to its end.");
    }
    exploration_add_bound(report,
                          "Firings that are still owed come as soon as the firmware sleeps.");
    if (state->lost_patience) {
        exploration_add_bound(
            report,
            "While the firmware is busy, a firing comes within %d instructions of the one before.",
            PAWL_SCHEDULE_PATIENCE_INSTRUCTIONS);
    }
}

static bool is_supported(const search_order *order, GError **error)
{
    const bool *is_given = order->chosen.is_given;
    return !(order->chosen.values[SETTING_ATOMICITY] || is_given[SETTING_PATIENCE] ||
             is_given[SETTING_UNTIL]) ||
           fail(error, "--atomicity, --patience and --until need the target `sim`");
}

static exploration *device_search(const scenario *test, const image *built,
                                  const search_order *order, GError **error)
{
    g_autoptr(device) running =
        is_supported(order, error) ? device_start(built, &(launch_options){0}, error) : NULL;
    if (!running) {
        return NULL;
    }
    g_autoptr(exploration) report = exploration_new(test);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const uint32_t seeds[] = {(uint32_t)order->seed, (uint32_t)(order->seed >> 32),
                              (uint32_t)order->shard};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    search state = {
        .job = {test, built, order->work_limit, order->chosen.values[SETTING_STALL]},
        .order = order,
        .running = running,
        .report = report,
        .seen = seen,
        .random = random,
        .screen = display_new(true, false, 1),
        .start_us = g_get_monotonic_time(),
        .entry_ticks = UINT64_MAX,
    };
    (setting_of(&state, SETTING_RANDOM) ? sample : exhaust)(&state);
    report->elapsed_us = (uint64_t)(g_get_monotonic_time() - state.start_us);
    if (!report->findings->len) {
        add_bounds(&state);
    }
    display_finish(&state.screen);
    display_clear(&state.screen);
    g_queue_clear_full(&state.sweeps, free_sweep);
    if (state.error) {
        g_propagate_error(error, state.error);
        return NULL;
    }
    return g_steal_pointer(&report);
}

const explorer qemu_explorer = {"qemu", "qemu", device_search, device_replay};
const explorer pico2_explorer = {"pico2-model", "pico2-model", device_search, device_replay};

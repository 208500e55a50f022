#include "sweep_phases.h"

enum {
    NEIGHBOURS = 2, /* On each side of an instant: one edge rises, and one falls. */
    /* With fewer, a part of any kind may only be answering the firmware, or timing it. */
    EDGES_LEAST = 3,
};

typedef struct {
    unsigned part;
    uint64_t sleep_step, start_us; /* The first sleep since the part was set off. */
    GArray *edges_us;
    bool is_periodic;
    bool is_from_start; /* It is periodic, and its first edge stands for the start of the run. */
    bool is_odd;        /* To shift it makes one period that it might never have. */
} train;

static void clear_train(void *each)
{
    g_array_unref(((train *)each)->edges_us);
}

GArray *phases_new_trains(void)
{
    GArray *trains = g_array_new(false, false, sizeof(train));
    g_array_set_clear_func(trains, clear_train);
    return trains;
}

static uint64_t edge_at(const train *pulses, unsigned index)
{
    return g_array_index(pulses->edges_us, uint64_t, index);
}

static uint64_t last_edge_of(const train *pulses)
{
    return edge_at(pulses, pulses->edges_us->len - 1);
}

/* ---- Finding trains ---- */

static train *latest_of(GArray *trains, unsigned part)
{
    for (unsigned i = trains->len; i--;) {
        if (g_array_index(trains, train, i).part == part) {
            return &g_array_index(trains, train, i);
        }
    }
    return NULL;
}

static train *begin_train(GArray *trains, const subject_edge *first, bool follows_on)
{
    const train begun = {.part = first->part,
                         .sleep_step = subject.step,
                         .start_us = subject_time_us(),
                         .edges_us = g_array_new(false, false, sizeof(uint64_t)),
                         .is_periodic = first->is_periodic,
                         .is_from_start = first->is_periodic && first->is_from_start,
                         .is_odd = !first->is_periodic || !first->is_first || follows_on};
    if (begun.is_from_start) {
        g_array_append_vals(begun.edges_us, &(uint64_t){0}, 1);
    }
    return latest_of(g_array_append_val(trains, begun), first->part);
}

void phases_note_edges(GArray *trains)
{
    subject_edge next;
    for (unsigned i = 0; subject.stop == STOP_IDLE && subject_find_edge(i, &next); i++) {
        train *latest = latest_of(trains, next.part);
        if (latest && last_edge_of(latest) == next.due_us) {
            continue;
        }
        if (!latest || next.is_first || (latest->is_from_start && !next.is_from_start)) {
            latest =
                begin_train(trains, &next, latest && last_edge_of(latest) >= subject_time_us());
        }
        g_array_append_val(latest->edges_us, next.due_us);
    }
}

/* ---- Shifting one, so that an edge comes a microsecond after an instant ---- */

typedef void train_shifter(const train *pulses, unsigned next, const stretch *aim,
                           uint64_t time_us);

/* In the sleep in which it begins, its first edge is put off or brought forward. */
static void move_first_edge(const train *pulses, unsigned next, const stretch *aim,
                            uint64_t time_us)
{
    const window aimed = {.is_loose = true, .is_aimed = true, .is_tentative = pulses->is_odd};
    const unsigned end = MIN(next + NEIGHBOURS, pulses->edges_us->len);
    for (unsigned edge = next - MIN(next, NEIGHBOURS); edge < end; edge++) {
        const uint64_t lead_us = edge_at(pulses, edge) - edge_at(pulses, 0);
        const uint64_t delay_us = time_us + 1 - lead_us - pulses->start_us;
        if (time_us > pulses->start_us && delay_us && delay_us <= UINT32_MAX >> JOB_PART_BITS) {
            const move shift = {subject.step, MOVE_STALL,
                                (uint32_t)delay_us << JOB_PART_BITS | pulses->part};
            sweep_follow(&aimed, shift);
            const schedule_mark start = save();
            schedule_take(shift, false);
            aim_sweep_at(&aimed, aim, time_us);
            return_to(start);
        }
    }
}

/* The survey may have ended before it. Periods differ by up to a microsecond. */
static uint64_t foresee_edge(const train *pulses, unsigned index)
{
    return index < pulses->edges_us->len ? edge_at(pulses, index)
           : index < EDGES_LEAST         ? 0
                                         : edge_at(pulses, index - 1) + edge_at(pulses, index - 2) -
                                       edge_at(pulses, index - 3) - 1;
}

/* The part has run for a while before main, as it has on a board. */
static void give_head_start(const train *pulses, unsigned next, const stretch *aim,
                            uint64_t time_us)
{
    const window aimed = {.is_loose = true, .is_aimed = true};
    for (unsigned edge = next; edge < next + NEIGHBOURS && goes_on(); edge++) {
        const uint64_t edge_us = foresee_edge(pulses, edge);
        if (edge_us > time_us + 1) {
            job_conditions shifted = search.conditions;
            shifted.early_part = pulses->part;
            shifted.head_start_us = edge_us - time_us - 1;
            schedule_set_conditions(shifted);
            begin_schedule();
            move_offer offer;
            if (reach_offer(&offer)) {
                sweep_follow(&aimed, offered_move(&offer, 0));
                aim_sweep_at(&aimed, aim, time_us);
            }
        }
    }
}

static void aim_train(const train *pulses, const survey *map, train_shifter *shift)
{
    const unsigned count = pulses->edges_us->len;
    unsigned next = 0;
    for (unsigned i = 0; i < map->instants->len && goes_on(); i++) {
        const instant *each = &g_array_index(map->instants, instant, i);
        const stretch *aim = &g_array_index(map->stretches, stretch, each->stretch);
        while (next < count && edge_at(pulses, next) <= each->time_us) {
            next++;
        }
        if (aim->is_picked && next < count) {
            shift(pulses, next, aim, each->time_us);
        }
    }
}

void phases_aim(const window *span, const survey *map)
{
    const train *trains = (const train *)map->trains->data;
    for (const train *each = trains; each < trains + map->trains->len; each++) {
        if (!each->is_from_start && (each->is_periodic || each->edges_us->len >= EDGES_LEAST) &&
            run_to(span, each->sleep_step) && subject.stop == STOP_IDLE) {
            aim_train(each, map, move_first_edge);
        }
    }
}

void phases_aim_from_start(const survey *map)
{
    const job_conditions usual = search.conditions;
    const train *trains = (const train *)map->trains->data;
    for (const train *each = trains; each < trains + map->trains->len; each++) {
        if (each->is_from_start) {
            aim_train(each, map, give_head_start);
        }
    }
    if (search.conditions.early_part && !findings_failure()) {
        schedule_set_conditions(usual);
        begin_schedule();
    }
}

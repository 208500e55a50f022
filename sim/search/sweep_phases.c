#include "sweep_phases.h"

/* On each side of an instant: one edge rises, and one falls. */
enum { NEIGHBOURS = 2 };

typedef struct {
    unsigned part;
    uint64_t sleep_step, start_us; /* The first sleep since the part was set off. */
    GArray *edges_us;
    bool follows_on; /* From another rate, so that to shift it makes one odd period. */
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

static train *latest_of(GArray *trains, unsigned part)
{
    for (unsigned i = trains->len; i--;) {
        if (g_array_index(trains, train, i).part == part) {
            return &g_array_index(trains, train, i);
        }
    }
    return NULL;
}

void phases_note_edges(GArray *trains)
{
    subject_edge next;
    for (unsigned i = 0; subject.stop == STOP_IDLE && subject_find_edge(i, &next); i++) {
        train *latest = latest_of(trains, next.part);
        if (latest && last_edge_of(latest) == next.due_us) {
            continue;
        }
        if (next.is_first) {
            const train begun = {next.part, subject.step, subject_time_us(),
                                 g_array_new(false, false, sizeof(uint64_t)),
                                 latest && last_edge_of(latest) >= subject_time_us()};
            latest = latest_of(g_array_append_val(trains, begun), next.part);
        }
        if (latest) {
            g_array_append_val(latest->edges_us, next.due_us);
        }
    }
}

/* So that this edge comes a microsecond after the instant. */
static void land_edge(const train *pulses, unsigned edge, const stretch *aim, uint64_t time_us)
{
    const uint64_t lead_us = edge_at(pulses, edge) - edge_at(pulses, 0);
    const uint64_t delay_us = time_us + 1 - lead_us - pulses->start_us;
    if (!delay_us || delay_us > UINT32_MAX >> JOB_PART_BITS) {
        return;
    }
    const move shift = {subject.step, MOVE_STALL,
                        (uint32_t)delay_us << JOB_PART_BITS | pulses->part};
    const window aimed = {.is_loose = true, .is_aimed = true, .is_tentative = pulses->follows_on};
    sweep_follow(&aimed, shift);
    const schedule_mark start = save();
    schedule_take(shift, false);
    aim_sweep_at(&aimed, aim, time_us);
    return_to(start);
}

static void aim_train(const train *pulses, const survey *map)
{
    const unsigned count = pulses->edges_us->len;
    unsigned next = 0;
    for (unsigned i = 0; i < map->instants->len && goes_on(); i++) {
        const instant *each = &g_array_index(map->instants, instant, i);
        const stretch *aim = &g_array_index(map->stretches, stretch, each->stretch);
        while (next < count && edge_at(pulses, next) <= each->time_us) {
            next++;
        }
        if (!aim->is_picked || each->time_us <= pulses->start_us || next == count) {
            continue;
        }
        for (unsigned edge = next - MIN(next, NEIGHBOURS); edge < MIN(next + NEIGHBOURS, count);
             edge++) {
            land_edge(pulses, edge, aim, each->time_us);
        }
    }
}

void phases_aim(const window *span, const survey *map)
{
    for (unsigned i = 0; i < map->trains->len; i++) {
        const train *each = &g_array_index(map->trains, train, i);
        if (run_to(span, each->sleep_step) && subject.stop == STOP_IDLE) {
            aim_train(each, map);
        }
    }
}

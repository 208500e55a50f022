#include "pace.h"

/* No goal lies so far ahead that the window waits long to show it, or to pause. */
enum { EVENTS_PER_GOAL = 20000, LONGEST_LAG_US = 100000, QUICK_US = 2000 };

static const struct {
    const char *name;
    double factor; /* 0 for flat out. */
} speeds[] = {
    {"×0.001", 0.001}, {"×0.01", 0.01}, {"×0.1", 0.1}, {"×0.25", 0.25}, {"×1", 1},
    {"×4", 4},         {"×10", 10},     {"×100", 100}, {"×1000", 1000}, {"flat out", 0},
};
enum { REAL_TIME = 4 };

void pace_start(pace *clock)
{
    *clock = (pace){true, clock->speed, g_get_monotonic_time(), 0, 1};
}

void pace_change(pace *clock, int steps)
{
    clock->speed =
        CLAMP(clock->speed + steps, -REAL_TIME, (int)G_N_ELEMENTS(speeds) - 1 - REAL_TIME);
}

const char *pace_name(const pace *clock)
{
    return speeds[REAL_TIME + clock->speed].name;
}

static void seek_time(seekable_run *machine, uint64_t time_us)
{
    seekable_seek(machine, (goal){machine->now.events + EVENTS_PER_GOAL, time_us});
}

/* Firmware that cannot keep up runs slow, and does not rush later. */
static void keep_time(pace *clock, seekable_run *machine, double factor)
{
    const int64_t wall_us = g_get_monotonic_time();
    clock->owed_us += factor * (double)MIN(wall_us - clock->wall_us, LONGEST_LAG_US);
    clock->wall_us = wall_us;
    const uint64_t due_us = (uint64_t)clock->owed_us;
    clock->owed_us -= (double)due_us;
    seek_time(machine, machine->now.time_us + due_us);
}

/* A busy-wait has no events to count, so the stride adapts to what time costs. */
static void rush(pace *clock, seekable_run *machine, int64_t deadline_us)
{
    while (!machine->is_under_way && !machine->is_at_end && g_get_monotonic_time() < deadline_us) {
        if (machine->next_due_us > INPUTS_HORIZON_US) {
            clock->is_running = false;
            return;
        }
        const int64_t start_us = g_get_monotonic_time();
        seek_time(machine, MAX(machine->now.time_us + clock->stride_us, machine->next_due_us));
        seekable_work(machine, deadline_us);
        const bool was_quick = !machine->is_under_way && machine->now.is_settled &&
                               g_get_monotonic_time() - start_us < QUICK_US;
        clock->stride_us = was_quick ? 2 * clock->stride_us : clock->stride_us * 3 / 4 + 1;
    }
}

void pace_work(pace *clock, seekable_run *machine, int64_t deadline_us)
{
    seekable_work(machine, deadline_us);
    const double factor = speeds[REAL_TIME + clock->speed].factor;
    if (clock->is_running && !factor) {
        rush(clock, machine, deadline_us);
    } else if (clock->is_running && !machine->is_under_way) {
        keep_time(clock, machine, factor);
        seekable_work(machine, deadline_us);
    }
    clock->is_running &= machine->is_under_way || !machine->is_at_end;
}

#include "delays.h"

#include "machine.h"
#include "machine/state.h"

#include <glib.h>

enum { POINTS_MAX = 7 };

/* Digests of their places, with all of RAM. */
typedef struct {
    uint32_t count;
    uint32_t each[POINTS_MAX];
} turn_points;

static struct {
    turn_points last, present;
    uint32_t turns; /* In a row, that have had no point of their own. */
    uint32_t has_news;
    uint64_t repeat_step;
} delay;

static bool is_in_use;

void delays_start(void)
{
    is_in_use = machine_given.is_searched && !machine_given.job->order.unreduced;
    state_add_history(&delay, sizeof delay);
}

void delays_read_clock(void)
{
    const uint64_t before_us = board_now_us();
    machine_read_clock();
    if (board_now_us() != before_us && is_in_use) {
        delay =
            (typeof(delay)){.last = delay.present, .turns = delay.has_news ? 1 : delay.turns + 1};
    }
}

static bool holds(const turn_points *points, uint32_t point)
{
    for (uint32_t i = 0; i < points->count; i++) {
        if (points->each[i] == point) {
            return true;
        }
    }
    return false;
}

bool delays_skip_point(void)
{
    if (!delay.turns) {
        return false;
    }
    const uint32_t point = (uint32_t)hash_add_two(subject_place(), cpu_caller(), state_ram.digest);
    const bool repeats = holds(&delay.last, point) && !holds(&delay.present, point);
    if (delay.present.count == G_N_ELEMENTS(delay.present.each)) {
        delay.turns = 0;
        return false;
    }
    delay.present.each[delay.present.count++] = point;
    delay.has_news |= !repeats;
    delay.repeat_step = repeats ? cpu_history.step : 0;
    if (!repeats || cpu_history.step >= cpu_stops.forced) {
        return false;
    }
    const bool is_owed = moves_can_fire(), is_power_of_two = !(delay.turns & (delay.turns - 1));
    machine_given.job->progress.skipped_moments |= is_owed && !is_power_of_two;
    return !is_owed || !is_power_of_two;
}

bool delays_repeat_point(void)
{
    return delay.repeat_step == cpu_history.step;
}

#include "moments.h"

#include "story.h"

#include <pawl/soft_watchdog.h>
#include <sys/param.h>

/* The logarithmic scale runs from a microsecond to over an hour. */
enum { OCTAVES = 32, OCTAVE_PARTS = PAWL_MOMENT_PARTS_MAX / OCTAVES };

pawl_moments_state pawl_moments;

static uint64_t span_within(uint64_t limit_us)
{
    const uint64_t due_us =
        MIN(MIN(pawl_sim_devices_due_us(), pawl_player_due_us), pawl_soft_watchdog_due_us);
    return due_us == PAWL_NEVER_US ? limit_us
                                   : MIN(limit_us, due_us - MIN(due_us, pawl_sim.now_us));
}

static uint64_t delay_at(uint32_t place, uint64_t span_us)
{
    if (span_us == PAWL_NEVER_US) {
        const uint64_t within_octave = OCTAVE_PARTS + place % OCTAVE_PARTS;
        return (within_octave << place / OCTAVE_PARTS) / OCTAVE_PARTS;
    }
    return MAX(1, (uint64_t)((__uint128_t)span_us * place / PAWL_MOMENT_PARTS_MAX));
}

uint64_t pawl_moments_invite(uint64_t limit_us)
{
    pawl_course *course = &pawl_machine.course;
    const uint64_t span_us = span_within(limit_us);
    if (span_us < 2 || course->moment != PAWL_MOMENT_UNUSED) {
        return 0;
    }
    pawl_job_in_hand->news.has_moments = true;
    if (++course->steps != pawl_machine.forced && !pawl_moments.parts) {
        return 0;
    }
    pawl_moments.are_coarse |= pawl_moments.parts < span_us;
    pawl_machine_stop(PAWL_STOP_MOMENT);
    if (pawl_machine.move.kind == PAWL_MOVE_NONE) {
        return 0;
    }
    const uint64_t delay_us = delay_at(pawl_machine.move.argument, span_us);
    pawl_story_delay(delay_us);
    pawl_sim.now_us += delay_us;
    course->moment = PAWL_MOMENT_REACHED;
    return delay_us;
}

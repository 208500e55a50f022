#include "uptime.h"

#include "backtrace.h"
#include "machine.h"
#include "machine/state.h"
#include "story.h"
#include "support/hash.h"
#include "ticks.h"

#include <glib.h>

static struct {
    uint64_t reset_us; /* By the board's clock. */
    uint64_t added_us;
    uint64_t has_advanced_ticks;
} uptime;

static reading_listener *listener;

void uptime_start(void)
{
    state_add(&uptime, sizeof uptime);
}

void uptime_add(uint64_t by_us)
{
    uptime.added_us += by_us;
    if (by_us) {
        machine_plan_look(LOOK_FOR_TICKS, ticks_first_reading_step(), 0);
    }
}

static void advance_ticks(void)
{
    ticks_advance(uptime.added_us, !uptime.has_advanced_ticks);
    uptime.has_advanced_ticks = uptime.added_us != 0;
}

void uptime_look(void)
{
    machine_plan_look(LOOK_FOR_TICKS, UINT64_MAX, 0);
    advance_ticks();
}

void uptime_reset(void)
{
    uptime.reset_us = board_now_us();
    uptime.added_us = 0;
}

uint64_t machine_clock_us(void)
{
    return board_now_us() - uptime.reset_us + uptime.added_us;
}

uint64_t machine_board_time_us(uint64_t clock_us)
{
    return clock_us == PAWL_NEVER_US
               ? clock_us
               : pawl_after_us(clock_us - MIN(clock_us, uptime.added_us), uptime.reset_us);
}

void subject_watch_clock(reading_listener *new_listener)
{
    listener = new_listener;
    access_observer = listener ? uptime_note_access : NULL;
}

uint64_t subject_call_path(void)
{
    uint32_t frames[JOB_FRAMES_MAX];
    uint64_t path = 0;
    for (size_t i = backtrace_take(frames, G_N_ELEMENTS(frames)); i--;) {
        path = hash_add(path, frames[i]);
    }
    return path;
}

static void tell_reading(uint64_t clock_us)
{
    if (listener && !uptime.reset_us) {
        listener(hash_add(subject_site(), cpu_caller()), clock_us);
    }
    const uint64_t half = uptime.added_us >> JOB_WRAP_BITS;
    if (uptime.added_us && (clock_us + G_TIME_SPAN_MILLISECOND) >> JOB_WRAP_BITS != half) {
        story_wrap(clock_us >> JOB_WRAP_BITS != half);
    }
}

void uptime_note_reading(void)
{
    tell_reading(machine_clock_us());
}

void uptime_note_access(const access_record *made)
{
    if (ticks_are_read(made)) {
        tell_reading((uint64_t)made->value * G_TIME_SPAN_MILLISECOND);
    }
}

void uptime_note_tick_start(void)
{
    machine_given.job->progress.has_tick = true;
    advance_ticks();
}

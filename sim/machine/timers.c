/* What the search learns from the timers that the firmware sets. */
#include "latecomers.h"
#include "machine.h"
#include "machine/state.h"
#include "support/process.h"

#include <glib.h>
#include <pawl/harness/parts.h>
#include <pawl/harness/player_link.h>

enum { TIMERS_OF_ONE_CAUSE = 4, LONG_TIMERS_MAX = 8, LONG_US = 1000000 };

/* Of those with one duration only the first is kept, as the others mostly start the same code. */
static struct {
    uint64_t deadline_us, duration_us;
} long_timers[LONG_TIMERS_MAX];

/* The input that a stimulus has had a serial part send. */
static struct {
    uint64_t stimulus, sent_us;
    uint64_t from_us, until_us; /* Between which it wakes the firmware. */
} input;

void timers_start(void)
{
    state_add_history(&input, sizeof input);
    state_add_history(long_timers, sizeof long_timers);
}

static void note_long_timer(uint64_t deadline_us)
{
    const uint64_t duration_us = deadline_us - board_now_us();
    size_t soonest = 0;
    for (size_t i = 0; i < LONG_TIMERS_MAX; i++) {
        if (long_timers[i].deadline_us == deadline_us ||
            long_timers[i].duration_us == duration_us) {
            return;
        }
        soonest = long_timers[i].deadline_us < long_timers[soonest].deadline_us ? i : soonest;
    }
    if (deadline_us > long_timers[soonest].deadline_us) {
        long_timers[soonest].deadline_us = deadline_us;
        long_timers[soonest].duration_us = duration_us;
    }
}

uint64_t subject_far_deadline_us(uint64_t after_us)
{
    uint64_t earliest_us = latecomers_next_us(after_us);
    for (size_t i = 0; i < LONG_TIMERS_MAX; i++) {
        const uint64_t deadline_us = pawl_client_time(long_timers[i].deadline_us);
        if (long_timers[i].deadline_us > board_now_us() && deadline_us > after_us) {
            earliest_us = MIN(earliest_us, deadline_us);
        }
    }
    return earliest_us;
}

static void note_answering_timer(job_timer set)
{
    job_progress *progress = &machine_given.job->progress;
    process_lock(&progress->coverage.lock);
    unsigned kindred = 0;
    for (const job_timer *each = progress->timers; each < progress->timers + progress->timer_count;
         each++) {
        kindred += each->stimulus != set.stimulus         ? 0
                   : each->duration_us == set.duration_us ? TIMERS_OF_ONE_CAUSE
                                                          : 1;
    }
    if (kindred < TIMERS_OF_ONE_CAUSE && progress->timer_count < JOB_TIMERS_MAX) {
        progress->timers[progress->timer_count++] = set;
    }
    progress->has_timer_of_firing |= !set.stimulus;
    process_unlock(&progress->coverage.lock);
}

/* A UART hands over the end of its input once the line has been silent for a while. */
void timers_note_stimulus(void)
{
    enum { SILENT_BYTES = 4 };
    uint32_t byte_us = 0;
    const uint64_t last_us = pawl_parts_arrival_us(&byte_us);
    if (machine_given.is_searched && machine.stimuli == STIMULI_ON_TIME &&
        last_us > input.from_us) {
        input = (typeof(input)){subject.stimuli, board_now_us(), last_us,
                                last_us + SILENT_BYTES * byte_us};
    }
}

void timers_note_wake(void)
{
    if (machine_given.is_searched && pawl_parts_find_pulsing(0).part) {
        machine_given.job->progress.has_edges = true;
    }
    if (input.until_us && board_now_us() >= input.from_us) {
        if (board_now_us() <= input.until_us) {
            note_answering_timer((job_timer){input.stimulus, board_now_us() - input.sent_us, true});
        }
        input.until_us = 0;
    }
}

void machine_note_timer(uint64_t deadline_us)
{
    timeless_note_deadline(deadline_us);
    if (!machine_given.is_searched || deadline_us <= board_now_us() ||
        deadline_us == PAWL_NEVER_US) {
        return;
    }
    const uint64_t duration_us = deadline_us - board_now_us();
    if (duration_us >= LONG_US) {
        machine_given.job->progress.has_long_timers = true;
        note_long_timer(deadline_us);
    }
    if (machine_history.woken_by) {
        const bool is_of_stimulus = machine_history.woken_by == WOKEN_BY_STIMULUS;
        note_answering_timer((job_timer){is_of_stimulus ? subject.stimuli : 0, duration_us, false});
    }
}

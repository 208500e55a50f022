#include "latecomers.h"

#include "instruction.h"
#include "machine.h"
#include "machine/systick.h"
#include "trial.h"

#include <glib.h>

static struct {
    GArray *times_us; /* Rising. Null until it has run ahead. */
    uint64_t decoded;
    uint64_t end_us, last_work;
} self;

static void note_time(void)
{
    const uint64_t now_us = subject_time_us();
    g_array_append_val(self.times_us, now_us);
}

static bool is_far_enough(void)
{
    if (self.decoded != instruction_decoded) {
        self.decoded = instruction_decoded;
        note_time();
    }
    return board_now_us() >= self.end_us || subject_work >= self.last_work;
}

static void note_end(trial_outcome outcome)
{
    if (outcome == TRIAL_UNDECIDED) {
        machine_given.job->progress.ends_late = true;
        note_time();
    }
}

/* An instruction is decoded as it first runs. Nothing is charged to the search, which judges by its
   work so far how far it can go. */
static void run_ahead(void)
{
    const uint64_t work = subject_work;
    self.times_us = g_array_new(false, false, sizeof(uint64_t));
    self.end_us = board_now_us() + LATECOMERS_TICKS * systick_period_us();
    self.last_work = work + machine_given.job->order.effort / JOB_SHARE_OF_LONG_TIMERS;
    memory_forget_kind(THUMB_PLAIN);
    trial_run(&(trial_plan){UINT32_MAX, is_far_enough, .conclude = note_end});
    subject_work = work;
}

uint64_t latecomers_next_us(uint64_t after_us)
{
    if (!self.times_us && systick_period_us()) {
        run_ahead();
    }
    after_us = MAX(after_us, subject_time_us());
    for (unsigned i = 0; self.times_us && i < self.times_us->len; i++) {
        if (g_array_index(self.times_us, uint64_t, i) > after_us) {
            return g_array_index(self.times_us, uint64_t, i);
        }
    }
    return JOB_UNBOUNDED;
}

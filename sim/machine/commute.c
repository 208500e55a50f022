#include "commute.h"

#include "conflicts.h"
#include "machine.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "support/process.h"
#include "tasks.h"
#include "thumb.h"

#include <glib.h>

/* Since the moves were last tried. conflicts.h keeps whose memory has been touched. */
static struct {
    uint32_t stack_pointer; /* A handler that comes deeper may overflow the stack. */
    uint32_t task;
    bool is_undisturbed;
    bool has_done_io;
    bool had_others;
    uint8_t unused[5];
} since;

/* What the handlers of each context have been seen to do, as sets of contexts. */
static struct {
    uint32_t do_io, have_side_effects;
} * learnt;

void commute_start(void)
{
    learnt = process_reserve_shared(sizeof *learnt);
    state_add_history(&since, sizeof since);
}

static void learn(uint32_t *contexts)
{
    if (cpu.vector && conflicts_running_context() & ~*contexts) {
        __atomic_or_fetch(contexts, conflicts_running_context(), __ATOMIC_RELAXED);
        conflicts_doubt_commuting();
    }
}

void commute_note_disturbance(void)
{
    since.is_undisturbed = false;
}

void commute_note_io(void)
{
    since.has_done_io = true;
    if (learnt) {
        learn(&learnt->do_io);
    }
}

void commute_note_side_effect(void)
{
    since.is_undisturbed = false;
    if (learnt) {
        learn(&learnt->have_side_effects);
        const unsigned line = cpu.vector - VECTOR_FIRST_IRQ - board.first_line;
        if (cpu.vector >= VECTOR_SYSTICK && line >= board.line_count) {
            machine_given.job->progress.hardware_preempts = true;
        }
    }
}

/* Under a mask a move and its handler come apart, so what lies between them matters too. */
static bool is_taken_at_once(void)
{
    return nvic_masked_priority() == NVIC_THREAD_PRIORITY && !cpu.has_reservation;
}

static uint32_t contexts_of_firings(void)
{
    uint32_t contexts = 0;
    for (unsigned source = 0; source < pawl_injection_sources; source++) {
        pawl_firing firing;
        pawl_injection_ready(source, &firing);
        const unsigned vector = VECTOR_FIRST_IRQ + board.first_line + firing.line;
        contexts |= firing.event ? UINT32_MAX : conflicts_context_at(nvic_group_priority(vector));
    }
    return contexts & learnt->have_side_effects ? UINT32_MAX : contexts;
}

bool commute_covers(bool has_others)
{
    if (!since.is_undisturbed || has_others > since.had_others || !is_taken_at_once()) {
        return false;
    }
    const uint32_t contexts = has_others ? UINT32_MAX : contexts_of_firings();
    const bool minds_io = contexts == UINT32_MAX || contexts & learnt->do_io;
    return !(minds_io && since.has_done_io) && cpu_get(THUMB_SP) >= since.stack_pointer &&
           tasks_running_task() == since.task && conflicts_commute_with(contexts);
}

void commute_note_tried(bool has_others)
{
    if (is_taken_at_once()) {
        const bool is_same_task = since.is_undisturbed && since.task == tasks_running_task();
        const uint32_t deepest = is_same_task ? since.stack_pointer : UINT32_MAX;
        since = (typeof(since)){.stack_pointer = MIN(deepest, cpu_get(THUMB_SP)),
                                .task = tasks_running_task(),
                                .is_undisturbed = true,
                                .had_others = has_others};
        conflicts_forget_meetings();
    }
}

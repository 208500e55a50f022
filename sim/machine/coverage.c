#include "coverage.h"

#include "dead_ends.h"
#include "link.h"
#include "machine.h"
#include "machine/nvic.h"
#include "support/hash.h"
#include "support/process.h"
#include "tasks.h"

#include <glib.h>

enum {
    STEPS_TO_UNMASK = 64, /* From the end of a sleep to the handler that has ended it. */
    NOTED_SLOTS = 256,
};

static job_coverage *coverage(void)
{
    return &machine_given.job->progress.coverage;
}

void coverage_note_declared(unsigned line)
{
    coverage()->lines[line].is_declared = true;
}

static void add_preemption(const job_preemption *seen)
{
    job_coverage *all = coverage();
    process_lock(&all->lock);
    uint32_t index = 0;
    while (index < all->preemption_count &&
           memcmp(&all->preemptions[index], seen, sizeof *seen) != 0) {
        index++;
    }
    if (index == all->preemption_count && index < JOB_PREEMPTIONS_MAX) {
        all->preemptions[all->preemption_count++] = *seen;
    }
    process_unlock(&all->lock);
}

static void note_preemption(uint32_t function, bool ends_sleep)
{
    static uint64_t noted[NOTED_SLOTS];
    const uint32_t task = ends_sleep ? 0 : tasks_running_task();
    const uint32_t handler = cpu.vector && !task ? nvic_handler_of(cpu.vector) : 0;
    const uint64_t key = hash_add_two(hash_add(ends_sleep, function), task, handler);
    if (noted[key % NOTED_SLOTS] != key) {
        noted[key % NOTED_SLOTS] = key;
        job_preemption seen = {.function = function & ~1U, .handler = handler};
        seen.victim = handler      ? VICTIM_HANDLER
                      : task       ? VICTIM_TASK
                      : ends_sleep ? VICTIM_SLEEP
                                   : VICTIM_MAIN;
        g_strlcpy(seen.task, tasks_name_of(task).name, sizeof seen.task);
        add_preemption(&seen);
    }
}

void coverage_note_entry(unsigned vector)
{
    const unsigned line = vector - VECTOR_FIRST_IRQ - board.first_line;
    if ((line < board.line_count || vector == VECTOR_SYSTICK) && !link_is_trial()) {
        if (vector != VECTOR_SYSTICK && !coverage()->lines[line].has_run) {
            coverage()->lines[line].has_run = true;
        }
        const uint64_t woken_step = machine_history.woken_step;
        note_preemption(nvic_handler_of(vector),
                        !cpu.vector && woken_step &&
                            cpu_history.step - woken_step <= STEPS_TO_UNMASK);
        machine_history.woken_step = 0;
    }
}

void coverage_note_hardware(uint32_t function)
{
    if (machine_given.is_searched && !link_is_trial()) {
        note_preemption(function, machine.activity >= MACHINE_IN_WFI);
    }
}

/* A line has a handler if its vector is no longer the one that Pawl's port brings. */
void coverage_note_end(void)
{
    static nvic_usage noted;
    static bool has_noted;
    if (has_noted && !memcmp(&noted.enabled, &nvic_ever.enabled, sizeof noted.enabled) &&
        noted.polls_pending == nvic_ever.polls_pending) {
        return;
    }
    has_noted = true;
    noted = nvic_ever;
    coverage()->polls_lines |= noted.polls_pending;
    for (unsigned line = 0; line < board.line_count; line++) {
        const unsigned vector = VECTOR_FIRST_IRQ + board.first_line + line;
        job_line *each = &coverage()->lines[line];
        each->was_enabled |= nvic_has_vector(&noted.enabled, vector);
        if (machine_is_foreign()
                ? (each->was_enabled || each->is_declared) && dead_ends_has_handler(vector)
                : nvic_handler_of(vector) != (memory_word(board.flash.start + 4 * vector) & ~1U)) {
            each->handler = nvic_handler_of(vector);
        }
    }
}

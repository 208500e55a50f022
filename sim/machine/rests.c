#include "rests.h"

#include "census.h"
#include "machine.h"
#include "support/process.h"

#include <glib.h>

enum { WAITS_TO_REST = 2048 };

/* In place of a site. */
enum { ENDED = 1 };

/* Returns whether the task has yet to be tried from where it is. */
static bool note_site(const census_entry *found)
{
    uint32_t *tried = found->kind->tried_sites;
    const uint32_t site = found->task.state == PAWL_TASK_FINISHED ? ENDED : found->task.site;
    for (unsigned i = 0; site && i < CENSUS_SITES_MAX && tried[i] != site; i++) {
        if (!tried[i]) {
            tried[i] = site;
            return true;
        }
    }
    return false;
}

static void add_rest(uint32_t task, uint32_t site)
{
    job_rest rest = {.ends = site == ENDED};
    tasks_site room;
    g_strlcpy(rest.task, tasks_name_of(task).name, sizeof rest.task);
    if (!rest.ends && tasks_read_site(site, &room)) {
        g_strlcpy(rest.file, room.file, sizeof rest.file);
        rest.line = room.site.line;
    }
    job_coverage *all = &machine_given.job->progress.coverage;
    process_lock(&all->lock);
    uint32_t index = 0;
    while (index < all->rest_count && memcmp(&all->rests[index], &rest, sizeof rest) != 0) {
        index++;
    }
    if (index == all->rest_count && index < JOB_RESTS_MAX) {
        all->rests[all->rest_count++] = rest;
    }
    process_unlock(&all->lock);
}

/* No period lets a task seem to run on in one trial, and to rest in another. */
static void add_rests(trial_outcome outcome)
{
    const unsigned late = (1U << TRIAL_QUARTERS) - 2;
    for (const census_entry *each = census_begin; each < census_end; each++) {
        const tasks_entry task = tasks_entry_of(each->task.address);
        if (outcome == TRIAL_UNDECIDED || task.instance) {
            continue;
        }
        if (outcome == TRIAL_RUNS_ON && (each->quarters & late) == late) {
            add_rest(task.address, 0);
        } else if (each->task.state == PAWL_TASK_FINISHED && !each->quarters) {
            add_rest(task.address, ENDED);
        } else if ((outcome == TRIAL_STANDS || !(each->quarters & late)) &&
                   task.state == PAWL_TASK_WAITING && !tasks_has_timer(task.address)) {
            add_rest(task.address, task.site);
        }
    }
}

/* One that ends in some schedules may be about to, wherever it is. So each such is followed. */
static bool may_be_ending(const census_entry *each)
{
    return each->kind->returns && !each->kind->lingers && !each->task.instance &&
           tasks_entry_of(each->task.address).state != PAWL_TASK_FINISHED;
}

static bool all_have_ended(void)
{
    const census_entry *each = census_begin;
    while (each < census_end && !may_be_ending(each)) {
        each++;
    }
    return each == census_end;
}

static void note_lingering(trial_outcome outcome)
{
    for (const census_entry *each = census_begin; each < census_end; each++) {
        each->kind->lingers |= may_be_ending(each);
    }
    if (outcome != TRIAL_SETTLED) {
        add_rests(outcome);
    }
}

/* The tasks of a pool rest in different places as a matter of course. */
void rests_note(void)
{
    bool has_news = false;
    for (const census_entry *each = census_begin; each < census_end; each++) {
        has_news |= !each->task.instance && note_site(each);
    }
    if (has_news) {
        census_run_trial((trial_plan){.waits = WAITS_TO_REST, .conclude = add_rests});
    }
    if (!all_have_ended()) {
        census_run_trial((trial_plan){WAITS_TO_REST, all_have_ended, .conclude = note_lingering});
    }
}

#include "rests.h"

#include "census.h"
#include "machine.h"
#include "support/process.h"

#include <glib.h>

enum { WAITS_TO_REST = 2048 };

/* Returns whether the task has been found at several sites, and not yet tried from this one. */
static bool note_site(const census_entry *found)
{
    task_kind *kind = found->kind;
    kind->first_site = kind->first_site ?: found->task.site;
    kind->has_other_site |= kind->first_site != found->task.site;
    for (unsigned i = 0; kind->has_other_site && i < CENSUS_SITES_MAX; i++) {
        if (!kind->tried_sites[i] || kind->tried_sites[i] == found->task.site) {
            const bool is_new = !kind->tried_sites[i];
            kind->tried_sites[i] = found->task.site;
            return is_new;
        }
    }
    return false;
}

static void add_rest(uint32_t task, uint32_t site)
{
    job_rest rest = {0};
    tasks_site room;
    g_strlcpy(rest.task, tasks_name_of(task).name, sizeof rest.task);
    if (tasks_read_site(site, &room)) {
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
        } else if ((outcome == TRIAL_STANDS || !(each->quarters & late)) &&
                   task.state == PAWL_TASK_WAITING && !tasks_has_timer(task.address)) {
            add_rest(task.address, task.site);
        }
    }
}

/* The tasks of a pool rest in different places as a matter of course. */
void rests_note(void)
{
    bool has_news = false;
    for (const census_entry *each = census_begin; each < census_end; each++) {
        has_news |=
            each->task.state != PAWL_TASK_FINISHED && !each->task.instance && note_site(each);
    }
    if (has_news) {
        census_run_trial((trial_plan){.waits = WAITS_TO_REST, .conclude = add_rests});
    }
}

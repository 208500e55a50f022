#include "census.h"

#include "conflicts.h"
#include "link.h"
#include "machine.h"
#include "support/process.h"

#include <glib.h>

enum { KINDS_MAX = 1024, WAITS_TO_RESTART = 2048 };

census_entry *census_begin, *census_end;

static struct {
    bool lock;
    bool knows_plainest; /* All shards run that schedule first. */
    task_kind kinds[KINDS_MAX];
} * shared;

static struct {
    GArray *entries;
    GHashTable *by_address; /* During a trial. */
} self;

void census_start(void)
{
    shared = process_reserve_shared(sizeof *shared);
    self.entries = g_array_sized_new(false, false, sizeof(census_entry), 1);
}

/* A stimulus that is far from its time may well send a task another way. */
bool census_may_learn(void)
{
    return shared && !link_is_trial() && machine.stimuli == STIMULI_ON_TIME && !machine_is_replay();
}

task_kind *census_kind_named(uint32_t name)
{
    for (unsigned tries = 0; tries < KINDS_MAX; tries++) {
        task_kind *each = &shared->kinds[(name + tries) % KINDS_MAX];
        if (!each->name) {
            process_lock(&shared->lock);
            *each = each->name ? *each : (task_kind){.name = name, .fewest_left = UINT32_MAX};
            process_unlock(&shared->lock);
        }
        if (each->name == name) {
            return each;
        }
    }
    process_refuse("a search takes at most %d kinds of task", KINDS_MAX);
}

/* Schedules that have passed may now turn out to hang. */
void census_learn(task_kind *kind, bool one_has_ended, uint32_t left, uint32_t waiting)
{
    const bool is_fewer = one_has_ended && left < kind->fewest_left;
    if (is_fewer || waiting > kind->most_waiting) {
        process_lock(&shared->lock);
        kind->fewest_left = is_fewer ? MIN(kind->fewest_left, left) : kind->fewest_left;
        if (is_fewer && kind->most_waiting > left) {
            conflicts_count_surprise();
        }
        machine_given.job->progress.needs_whole |= is_fewer && shared->knows_plainest;
        kind->most_waiting = MAX(kind->most_waiting, waiting);
        process_unlock(&shared->lock);
    }
}

/* ---- Trials ---- */

void census_note_run(uint32_t task)
{
    census_entry *runner =
        self.by_address ? g_hash_table_lookup(self.by_address, GUINT_TO_POINTER(task)) : NULL;
    if (runner) {
        runner->quarters |= 1U << trial_quarter();
    }
}

void census_run_trial(trial_plan plan)
{
    self.by_address = g_hash_table_new(NULL, NULL);
    for (census_entry *each = census_begin; each < census_end; each++) {
        each->quarters = 0;
        g_hash_table_insert(self.by_address, GUINT_TO_POINTER(each->task.address), each);
    }
    trial_run(&plan);
    g_clear_pointer(&self.by_address, g_hash_table_unref);
}

static void note_restarts(trial_outcome outcome G_GNUC_UNUSED)
{
    for (census_entry *each = census_begin; each < census_end; each++) {
        const bool keeps_running = each->quarters >> (TRIAL_QUARTERS - 1);
        each->kind->is_restarted |= each->task.state == PAWL_TASK_FINISHED && each->quarters &&
                                    !keeps_running &&
                                    tasks_entry_of(each->task.address).state != PAWL_TASK_FINISHED;
        each->quarters = 0;
    }
}

/* ---- Counting ---- */

static int by_name(const void *first, const void *second)
{
    const uint32_t one = ((const census_entry *)first)->task.name;
    const uint32_t other = ((const census_entry *)second)->task.name;
    return (one > other) - (one < other);
}

static void list_tasks(void)
{
    g_array_set_size(self.entries, 0);
    for (tasks_entry task = tasks_first_entry();
         task.address && task.name && self.entries->len < TASKS_MAX;
         task = tasks_entry_of(task.next)) {
        const census_entry listed = {.task = task, .kind = census_kind_named(task.name)};
        g_array_append_val(self.entries, listed);
    }
    g_array_sort(self.entries, by_name);
    census_begin = (census_entry *)self.entries->data;
    census_end = census_begin + self.entries->len;
}

/* A server that is started anew for each request may be caught between two of its lives. */
static bool has_ended_for_good(const task_kind *kind, uint32_t left, bool has_exited)
{
    if (kind->returns && !kind->is_restarted && !has_exited && left < kind->fewest_left) {
        census_run_trial((trial_plan){.waits = WAITS_TO_RESTART, .conclude = note_restarts});
    }
    return kind->returns && !kind->is_restarted;
}

static void count_kind(census_entry *first, const census_entry *end, bool has_exited)
{
    const search_job *job = machine_given.job;
    uint32_t left = 0, waiting = 0;
    for (const census_entry *each = first; each < end; each++) {
        left += each->task.state != PAWL_TASK_FINISHED;
        waiting += each->task.state == PAWL_TASK_WAITING && !has_exited;
    }
    if (census_may_learn()) {
        census_learn(first->kind,
                     left < end - first && has_ended_for_good(first->kind, left, has_exited), left,
                     waiting);
    }
    for (census_entry *each = first; each < end && waiting; each++) {
        const bool is_too_many = job->order.mode == JOB_REPLAY
                                     ? each->task.address == job->findings[0].hung_task
                                     : waiting > each->kind->fewest_left;
        each->is_suspect = is_too_many && each->task.state == PAWL_TASK_WAITING &&
                           !tasks_has_timer(each->task.address);
    }
}

void census_take(bool has_exited)
{
    list_tasks();
    for (census_entry *first = census_begin, *end = first; first < census_end; first = end) {
        while (end < census_end && end->kind == first->kind) {
            end++;
        }
        count_kind(first, end, has_exited);
    }
    if (census_may_learn()) {
        shared->knows_plainest = true;
    }
}

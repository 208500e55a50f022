#include "hangs.h"

#include "census.h"
#include "foreign_hangs.h"
#include "machine.h"
#include "machine/image.h"
#include "rests.h"
#include "support/process.h"

#include <glib.h>

enum {
    WAITS_PER_LOOK = 32,
    /* In place of a task: a main that is none, and a PAWL_TEST_EVENTUALLY. */
    BARE_MAIN = 1,
    CONDITION = 2,
};

static struct {
    GArray *conditions;               /* Their functions. */
    uint32_t *failed_site;            /* Workers share it. */
    uint32_t (*find_open_site)(void); /* What a trial waits for. It gives 0 once that has come. */
    uint32_t open_site;
} self;

static uint32_t site_of_unmet(void);

void hangs_start(void)
{
    census_start();
    foreign_hangs_start();
    self.failed_site = process_reserve_shared(sizeof *self.failed_site);
}

void hangs_note_return(uint32_t task)
{
    task_kind *kind = census_may_learn() ? census_kind_named(tasks_entry_of(task).name) : NULL;
    if (kind && !kind->returns) {
        kind->returns = true;
    }
}

void hangs_note_exit(void)
{
    foreign_hangs_note_exit();
    if (machine_is_foreign() && site_of_unmet()) {
        tasks_site room;
        pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", tasks_read_site(site_of_unmet(), &room), NULL);
    }
    if (census_may_learn() && !machine_is_foreign()) {
        const tasks_entry running = tasks_entry_of(tasks_running_root());
        const bool is_task = g_str_equal(tasks_name_of(running.address).name, "main");
        census_learn(census_kind_named(is_task ? running.name : BARE_MAIN), true, 0, 0);
        census_take(true);
    }
}

static bool is_replay(void)
{
    return machine_given.job->order.mode == JOB_REPLAY;
}

void hangs_note_failure(uint32_t task, uint32_t site)
{
    *self.failed_site = site;
    subject.hung_task = task;
    subject.has_failed_scenario = true;
}

static _Noreturn void fail_at(pawl_fault fault, const char *message, uint32_t task, uint32_t site)
{
    tasks_site room;
    hangs_note_failure(task, site);
    pawl_fail(fault, message, tasks_read_site(site, &room), NULL);
}

/* ---- Tasks that end in other schedules ---- */

/* The first of a kind that still has more waiting than it needs to, or null. */
static const census_entry *find_hung(void)
{
    uint32_t name = 0, waiting = 0;
    for (const census_entry *each = census_begin; each < census_end; each++) {
        waiting = each->task.name == name ? waiting : 0;
        name = each->task.name;
        if (each->is_suspect && !each->quarters &&
            (++waiting > each->kind->fewest_left || is_replay())) {
            return each;
        }
    }
    return NULL;
}

static uint32_t site_of_hung(void)
{
    return find_hung() ? find_hung()->task.site : 0;
}

static _Noreturn void fail_as_waiting(const char *name, uint32_t task, uint32_t site)
{
    static char message[PAWL_TEXT_MAX];
    g_snprintf(
        message, sizeof message,
        HANGS_WORDS,
        name);
    fail_at(PAWL_FAULT_DEADLOCK, message, task, site);
}

static bool fail_as_hung(void)
{
    const tasks_entry *task = &find_hung()->task;
    fail_as_waiting(tasks_name_of(task->address).name, task->address, task->site);
}

static bool fail_as_hung_main(void)
{
    fail_as_waiting("main", BARE_MAIN, 0);
}

static bool bare_main_hangs(void)
{
    if (census_begin < census_end || board_due_us() != PAWL_NEVER_US ||
        machine.activity < MACHINE_SPINS) {
        return false;
    }
    task_kind *main = census_kind_named(BARE_MAIN);
    if (census_may_learn()) {
        census_learn(main, false, 1, 1);
    }
    return is_replay() ? machine_given.job->findings[0].hung_task == BARE_MAIN : !main->fewest_left;
}

/* ---- What is to happen eventually ---- */

static uint32_t site_of_unmet(void)
{
    self.conditions = self.conditions ?: image_functions_named("pawl_eventually_");
    uint32_t site = 0;
    for (unsigned i = 0; i < self.conditions->len && !site; i++) {
        machine_inspect(g_array_index(self.conditions, uint32_t, i), 0, &site, sizeof site);
    }
    return site;
}

static bool fail_as_unmet(void)
{
    fail_at(PAWL_FAULT_ASSERT, "assertion failed", CONDITION, self.open_site);
}

/* ---- The verdict ---- */

static bool is_settled(void)
{
    return subject.waits % WAITS_PER_LOOK == 0 && !self.find_open_site();
}

static void note_open_site(trial_outcome outcome)
{
    const bool is_final = outcome == TRIAL_RUNS_ON || outcome == TRIAL_STANDS;
    self.open_site = is_final ? self.find_open_site() : 0;
}

bool hangs_stays_open(uint32_t (*find_open_site)(void), uint64_t waits)
{
    self.find_open_site = find_open_site;
    self.open_site = find_open_site();
    if (self.open_site) {
        const bool is_known = self.open_site == *self.failed_site || is_replay();
        census_run_trial(
            (trial_plan){is_known ? HANGS_WAITS_TO_CONFIRM : waits, is_settled, note_open_site});
    }
    return self.open_site;
}

static bool stays_open(uint32_t (*find_open_site)(void))
{
    return hangs_stays_open(find_open_site, HANGS_WAITS_TO_JUDGE);
}

static bool stays_unmet(void)
{
    const bool is_wanted = !is_replay() || machine_given.job->findings[0].hung_task == CONDITION;
    return is_wanted && stays_open(site_of_unmet);
}

static bool check_locks(void)
{
    tasks_check_locks();
    return true;
}

bool hangs_judge(void)
{
    machine_run(check_locks);
    if (machine.stop == STOP_END) {
        return true;
    }
    if (moves_can_fire()) {
        return false;
    }
    census_take(false);
    bool (*const fail)(void) = stays_open(site_of_hung)    ? fail_as_hung
                               : stays_unmet() ? fail_as_unmet
 : machine_is_foreign() ? (foreign_hangs_judge() ? foreign_hangs_fail : NULL)
                               : bare_main_hangs()         ? fail_as_hung_main
                                                           : NULL;
    if (fail) {
        machine_run(fail);
    } else if (census_may_learn() && !machine_given.job->order.is_brief) {
        rests_note();
    }
    return fail;
}

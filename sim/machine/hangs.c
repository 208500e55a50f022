#include "hangs.h"

#include "census.h"
#include "foreign_hangs.h"
#include "latecomers.h"
#include "machine.h"
#include "machine/image.h"
#include "machine/systick.h"
#include "polling.h"
#include "rests.h"
#include "support/process.h"

#include <glib.h>

enum {
    WAITS_PER_PATIENCE = 1250,
    WAITS_PER_LOOK = 32,
    WAITS_TO_STAY = 256, /* A condition that holds for so long is taken to hold for good. */
    /* The clock leaps ahead by a second, and then each time by four times as much. */
    LEAPS = 12,
    FIRST_LEAP_US = 1000000,
    /* In place of a task: a main that is none, and a PAWL_TEST_EVENTUALLY. */
    BARE_MAIN = 1,
    CONDITION = 2,
};

static struct {
    GArray *conditions; /* Their functions. */
    uint32_t *failed;   /* What has last been found to hang. Workers share it. */
    const hangs_question *question;
    trial_outcome outcome;
    uint32_t found;
    uint32_t open_site;
    uint32_t unmet_site; /* The last that a trial has seen, */
    uint64_t unmet_wait; /* and when. */
    unsigned leaps_left;
} self;

static const GArray *conditions(void)
{
    return self.conditions = self.conditions ?: image_functions_named("pawl_eventually_");
}

static uint32_t find_unmet(void)
{
    uint32_t site = 0;
    for (unsigned i = 0; i < conditions()->len && !site; i++) {
        machine_inspect(g_array_index(conditions(), uint32_t, i), 0, &site, sizeof site);
    }
    return site;
}

static uint64_t waits_to_judge(void)
{
    return WAITS_PER_PATIENCE * MAX(machine_given.job->order.patience, 16);
}

void hangs_start(void)
{
    census_start();
    foreign_hangs_start();
    self.failed = process_reserve_shared(sizeof *self.failed);
}

void hangs_note_return(uint32_t task)
{
    task_kind *kind = census_may_learn() ? census_kind_named(tasks_entry_of(task).name) : NULL;
    if (kind && !kind->returns) {
        kind->returns = true;
    }
}

/* Pawl's own firmware checks its conditions as it exits. */
void hangs_note_exit(void)
{
    if (machine_is_foreign()) {
        tasks_site room;
        const pawl_site *unmet = tasks_read_site(find_unmet(), &room);
        if (unmet) {
            pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", unmet, NULL);
        }
        foreign_hangs_note_exit();
    } else if (census_may_learn()) {
        const tasks_entry running = tasks_entry_of(tasks_running_root());
        const bool is_task = g_str_equal(tasks_name_of(running.address).name, "main");
        census_learn(census_kind_named(is_task ? running.name : BARE_MAIN), true, 0, 0);
        census_take(true);
    }
}

static _Noreturn void fail_at(pawl_fault fault, const char *message, uint32_t task, uint32_t site)
{
    tasks_site room;
    hangs_note_failure(site);
    subject.hung_task = task;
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
            (++waiting > each->kind->fewest_left || machine_is_replay())) {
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
    g_snprintf(message, sizeof message, HANGS_WORDS, name);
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
    return machine_is_replay() ? machine_given.job->findings[0].hung_task == BARE_MAIN
                               : !main->fewest_left;
}

/* ---- What is to happen eventually ---- */

static uint32_t site_of_unmet(void)
{
    const bool is_wanted =
        !machine_is_replay() || machine_given.job->findings[0].hung_task == CONDITION;
    return is_wanted ? find_unmet() : 0;
}

static uint32_t site_of_lately_unmet(void)
{
    const uint32_t site = site_of_unmet();
    self.unmet_site = site ?: self.unmet_site;
    self.unmet_wait = site ? subject.waits : self.unmet_wait;
    return subject.waits - self.unmet_wait < WAITS_TO_STAY ? self.unmet_site : 0;
}

/* In a trial. Where nothing more can happen, only the last state counts. */
static uint32_t site_of_open_condition(void)
{
    return self.outcome == TRIAL_STANDS ? site_of_unmet() : site_of_lately_unmet();
}

static bool condition_is_settled(void)
{
    return (machine.stop == STOP_IDLE || machine.activity == MACHINE_WORKS ||
            subject.waits % WAITS_PER_LOOK == 0) &&
           !site_of_lately_unmet() && subject.waits >= WAITS_TO_STAY;
}

static bool fail_as_unmet(void)
{
    fail_at(PAWL_FAULT_ASSERT, "assertion failed", CONDITION, self.open_site);
}

/* ---- The verdict ---- */

/* A timer that is far off may yet end the wait, and to sleep until then can take too long. */
static void leap_if_due(void)
{
    if (self.leaps_left && machine.stop == STOP_IDLE &&
        subject.waits > (uint64_t)(LEAPS - self.leaps_left) * WAITS_PER_LOOK) {
        board.shift_clock((uint64_t)FIRST_LEAP_US << 2 * (LEAPS - self.leaps_left--));
    }
}

static bool is_settled(void)
{
    leap_if_due();
    return self.question->is_settled
               ? self.question->is_settled()
               : subject.waits % WAITS_PER_LOOK == 0 && !self.question->find();
}

static void note_outcome(trial_outcome outcome)
{
    self.outcome = outcome;
    self.found = outcome == TRIAL_RUNS_ON || outcome == TRIAL_STANDS ? self.question->find() : 0;
}

static uint32_t find_after(const hangs_question *question, uint64_t waits, unsigned leaps)
{
    self.question = question;
    self.leaps_left = leaps;
    self.unmet_site = 0;
    self.unmet_wait = 0;
    census_run_trial((trial_plan){waits, is_settled, .conclude = note_outcome});
    return self.found;
}

/* Firmware may well fail for a leap, which then shows nothing. A foreign image's timers are counts
   of ticks, which no leap moves. */
uint32_t hangs_confirm(const hangs_question *question)
{
    const uint32_t found = find_after(question, WAITS_TO_CONFIRM, 0);
    if (!found || self.outcome != TRIAL_RUNS_ON || machine_is_replay()) {
        return found;
    }
    if (board.shift_clock && !machine_is_foreign() &&
        !find_after(question, 2 * WAITS_TO_CONFIRM, LEAPS) && self.outcome != TRIAL_UNDECIDED) {
        return 0;
    }
    self.outcome = TRIAL_RUNS_ON;
    return found == *self.failed ? found
                                 : find_after(question, question->waits ?: waits_to_judge(), 0);
}

void hangs_note_failure(uint32_t found)
{
    *self.failed = found;
    subject.has_failed_scenario = true;
}

static bool stays_open(const hangs_question *question)
{
    self.open_site = hangs_confirm(question);
    if (self.open_site) {
        machine_given.job->progress.grounds.has_run_on = self.outcome == TRIAL_RUNS_ON;
    }
    return self.open_site;
}

static bool fail_as_stuck(void)
{
    machine_fail(PAWL_FAULT_LIVELOCK, polling_explain_loop(PAWL_SPINS_FOR_GOOD));
}

typedef bool failure(void);

/* Null if nothing hangs. */
static failure *find_failure(void)
{
    if (site_of_hung() && stays_open(&(hangs_question){.find = site_of_hung})) {
        return fail_as_hung;
    }
    if (conditions()->len &&
        stays_open(
            &(hangs_question){site_of_open_condition, condition_is_settled,
                              systick_period_us() ? MAX(waits_to_judge(), LATECOMERS_TICKS) : 0})) {
        return fail_as_unmet;
    }
    if (polling_is_stuck(waits_to_judge())) {
        return fail_as_stuck;
    }
    if (machine_is_foreign()) {
        return foreign_hangs_judge() ? foreign_hangs_fail : NULL;
    }
    return bare_main_hangs() ? fail_as_hung_main : NULL;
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
    failure *const fail = find_failure();
    if (fail) {
        machine_run(fail);
    } else if (census_may_learn() && !machine_given.job->order.is_brief) {
        rests_note();
    }
    return fail;
}

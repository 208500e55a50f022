#include "hangs.h"

#include "conflicts.h"
#include "link.h"
#include "machine.h"
#include "machine/image.h"
#include "support/process.h"
#include "tasks.h"
#include "trial.h"

#include <glib.h>

enum {
    WAITS_TO_CONVICT = 20000,
    WAITS_TO_CONFIRM = 512, /* For what has been convicted in another schedule. */
    WAITS_TO_REST = 2048,
    WAITS_PER_INSPECTION = 32,
    KINS_MAX = 1024,
    SITES_MAX = 8,
    /* In place of a task: a main that is none, and what is to happen eventually. */
    BARE_MAIN = 1,
    PROMISE = 2,
};

/* What all schedules have shown of the tasks of one name. Those of a pool may swap their parts. */
typedef struct {
    uint32_t name;
    bool returns;
    uint32_t fewest_left; /* Alive at the end of a schedule in which one has ended. */
    uint32_t most_waiting;
    uint32_t first_site; /* At which one was found at a schedule's end. */
    bool has_other_site;
    uint32_t tried[SITES_MAX]; /* The sites from which a trial has shown where it comes to rest. */
} kin;

static struct {
    bool lock;
    uint32_t convicted_site;
    kin kins[KINS_MAX];
} * shared;

/* One task at the end of this schedule. */
typedef struct {
    tasks_entry task;
    kin *kin;
    bool is_suspect;
    unsigned quarters; /* Of a trial, in which it has run: a bit for each. */
} patient;

static struct {
    GArray *promises; /* The functions of PAWL_TEST_EVENTUALLY. */
    GArray *patients;
    GHashTable *by_address; /* During a trial. */
    unsigned quarter;
    uint32_t (*find_open_site)(void); /* What a trial waits for. It gives 0 once that has come. */
    uint32_t open_site;
} self;

static patient *patient_at(unsigned index)
{
    return &g_array_index(self.patients, patient, index);
}

#define FOR_EACH_PATIENT(each)                                                                     \
    for (patient *each = patient_at(0); each < patient_at(self.patients->len); each++)

void hangs_start(void)
{
    shared = process_reserve_shared(sizeof *shared);
    self.promises = image_functions_named("pawl_eventually_");
    self.patients = g_array_sized_new(false, false, sizeof(patient), 1);
}

/* ---- What is learnt ---- */

static kin *kin_named(uint32_t name)
{
    for (unsigned tries = 0; tries < KINS_MAX; tries++) {
        kin *each = &shared->kins[(name + tries) % KINS_MAX];
        if (!each->name) {
            process_lock(&shared->lock);
            *each = each->name ? *each : (kin){.name = name, .fewest_left = UINT32_MAX};
            process_unlock(&shared->lock);
        }
        if (each->name == name) {
            return each;
        }
    }
    process_refuse("a search takes at most %d kinds of task", KINS_MAX);
}

/* A stimulus that is far from its time may well send a task another way. */
static bool may_learn(void)
{
    return shared && !link_is_trial() && machine.stimuli == STIMULI_ON_TIME &&
           machine_given.job->order.mode != JOB_REPLAY;
}

void hangs_note_return(uint32_t task)
{
    if (may_learn()) {
        kin *own = kin_named(tasks_entry_of(task).name);
        if (!own->returns) {
            own->returns = true;
        }
    }
}

/* Schedules that have passed may now turn out to hang. */
static void learn(kin *own, bool has_ended, uint32_t left, uint32_t waiting)
{
    const bool is_fewer = has_ended && own->returns && left < own->fewest_left;
    if (is_fewer || waiting > own->most_waiting) {
        process_lock(&shared->lock);
        own->fewest_left = is_fewer ? MIN(own->fewest_left, left) : own->fewest_left;
        if (is_fewer && own->most_waiting > left) {
            conflicts_count_surprise();
        }
        own->most_waiting = MAX(own->most_waiting, waiting);
        process_unlock(&shared->lock);
    }
}

static int by_name(const void *first, const void *second)
{
    const uint32_t one = ((const patient *)first)->task.name;
    const uint32_t other = ((const patient *)second)->task.name;
    return (one > other) - (one < other);
}

static void list_patients(void)
{
    g_array_set_size(self.patients, 0);
    for (tasks_entry task = tasks_first_entry();
         task.address && task.name && self.patients->len < TASKS_MAX;
         task = tasks_entry_of(task.next)) {
        const patient listed = {.task = task, .kin = kin_named(task.name)};
        g_array_append_val(self.patients, listed);
    }
    g_array_sort(self.patients, by_name);
}

/* Counts each kin, and marks those that wait in greater number than they need to. */
static void take_census(bool has_exited)
{
    for (unsigned first = 0, end; first < self.patients->len; first = end) {
        kin *own = patient_at(first)->kin;
        uint32_t left = 0, waiting = 0;
        for (end = first; end < self.patients->len && patient_at(end)->kin == own; end++) {
            left += patient_at(end)->task.state != PAWL_TASK_FINISHED;
            waiting += patient_at(end)->task.state == PAWL_TASK_WAITING;
        }
        if (may_learn()) {
            learn(own, left < end - first, left, has_exited ? 0 : waiting);
        }
        for (unsigned i = first; i < end && !has_exited; i++) {
            const tasks_entry *task = &patient_at(i)->task;
            patient_at(i)->is_suspect =
                task->state == PAWL_TASK_WAITING &&
                (machine_given.job->order.mode == JOB_REPLAY
                     ? task->address == machine_given.job->findings[0].hung_task
                     : waiting > own->fewest_left) &&
                !tasks_has_timer(task->address);
        }
    }
}

void hangs_note_exit(void)
{
    if (!may_learn()) {
        return;
    }
    const tasks_entry running = tasks_entry_of(tasks_running_root());
    const bool is_main = g_str_equal(tasks_name_of(running.address).name, "main");
    kin *main = kin_named(is_main ? running.name : BARE_MAIN);
    main->returns = true;
    learn(main, true, 0, 0);
    list_patients();
    take_census(true);
}

/* ---- Trials ---- */

void hangs_note_run(uint32_t task)
{
    patient *runner =
        self.by_address ? g_hash_table_lookup(self.by_address, GUINT_TO_POINTER(task)) : NULL;
    if (runner) {
        runner->quarters |= 1U << self.quarter;
    }
}

static void run_trial(trial_plan plan)
{
    self.by_address = g_hash_table_new(NULL, NULL);
    FOR_EACH_PATIENT(each)
    {
        each->quarters = 0;
        g_hash_table_insert(self.by_address, GUINT_TO_POINTER(each->task.address), each);
    }
    self.quarter = 0;
    trial_run(&plan);
    g_clear_pointer(&self.by_address, g_hash_table_unref);
}

/* ---- Tasks that end in other schedules ---- */

/* The first whose kin still has more waiting than it needs to, or null. */
static const patient *find_hung(void)
{
    const kin *counted = NULL;
    uint32_t waiting = 0;
    FOR_EACH_PATIENT(each)
    {
        waiting = each->kin == counted ? waiting : 0;
        counted = each->kin;
        if (each->is_suspect && !each->quarters &&
            (++waiting > counted->fewest_left || machine_given.job->order.mode == JOB_REPLAY)) {
            return each;
        }
    }
    return NULL;
}

static uint32_t site_of_hung(void)
{
    return find_hung() ? find_hung()->task.site : 0;
}

static _Noreturn void fail_at(pawl_fault fault, const char *message, uint32_t site)
{
    tasks_site room;
    shared->convicted_site = site;
    subject.has_failed_scenario = true;
    pawl_fail(fault, message, tasks_read_site(site, &room), NULL);
}

static bool fail_as_hung(void)
{
    const tasks_entry *task = &find_hung()->task;
    static char message[PAWL_TEXT_MAX];
    g_snprintf(
        message, sizeof message,
        "`%s` waits here for good, though every firing has come; in another schedule it ends",
        tasks_name_of(task->address).name);
    subject.hung_task = task->address;
    fail_at(PAWL_FAULT_DEADLOCK, message, task->site);
}

static bool fail_as_hung_main(void)
{
    subject.hung_task = BARE_MAIN;
    fail_at(PAWL_FAULT_DEADLOCK,
            "`main` waits here for good, though every firing has come; in another schedule it "
            "returns",
            0);
}

static bool bare_main_hangs(void)
{
    if (self.patients->len || board_due_us() != PAWL_NEVER_US || machine.activity < MACHINE_SPINS) {
        return false;
    }
    kin *main = kin_named(BARE_MAIN);
    if (may_learn()) {
        learn(main, false, 1, 1);
    }
    return machine_given.job->order.mode == JOB_REPLAY
               ? machine_given.job->findings[0].hung_task == BARE_MAIN
               : !main->fewest_left;
}

/* ---- What is to happen eventually ---- */

static uint32_t site_of_unmet(void)
{
    const bool is_wanted = machine_given.job->order.mode != JOB_REPLAY ||
                           machine_given.job->findings[0].hung_task == PROMISE;
    uint32_t site = 0;
    for (unsigned i = 0; is_wanted && i < self.promises->len && !site; i++) {
        machine_inspect(g_array_index(self.promises, uint32_t, i), 0, &site, sizeof site);
    }
    return site;
}

static bool fail_as_unmet(void)
{
    subject.hung_task = PROMISE;
    fail_at(PAWL_FAULT_ASSERT, "assertion failed", self.open_site);
}

/* ---- Where tasks come to rest ---- */

/* Returns whether the task has been found at several sites, and not yet tried from this one. */
static bool note_site(const patient *each)
{
    kin *own = each->kin;
    own->first_site = own->first_site ?: each->task.site;
    own->has_other_site |= own->first_site != each->task.site;
    for (unsigned i = 0; own->has_other_site && i < SITES_MAX; i++) {
        if (!own->tried[i] || own->tried[i] == each->task.site) {
            const bool is_new = !own->tried[i];
            own->tried[i] = each->task.site;
            return is_new;
        }
    }
    return false;
}

static void add_rest(const patient *each, uint32_t site)
{
    job_rest rest = {0};
    tasks_site room;
    g_strlcpy(rest.task, tasks_name_of(each->task.address).name, sizeof rest.task);
    if (tasks_read_site(site, &room)) {
        g_strlcpy(rest.file, room.file, sizeof rest.file);
        rest.line = room.site.line;
    }
    job_coverage *all = &machine_given.job->progress.coverage;
    process_lock(&all->lock);
    uint32_t index = 0;
    while (index < all->rest_count && memcmp(&all->rests[index], &rest, sizeof rest)) {
        index++;
    }
    if (index == all->rest_count && index < JOB_RESTS_MAX) {
        all->rests[all->rest_count++] = rest;
    }
    process_unlock(&all->lock);
}

static bool follow_quarters(unsigned quarter)
{
    self.quarter = quarter;
    return false;
}

/* No period lets a task seem to run on in one trial, and to rest in another. */
static void note_rests(trial_outcome outcome)
{
    const unsigned late = (1U << TRIAL_QUARTERS) - 2;
    FOR_EACH_PATIENT(each)
    {
        const tasks_entry task = tasks_entry_of(each->task.address);
        if (outcome == TRIAL_UNDECIDED || task.instance) {
            continue;
        }
        if (outcome == TRIAL_RUNS_ON && (each->quarters & late) == late) {
            add_rest(each, 0);
        } else if ((outcome == TRIAL_STANDS || !(each->quarters & late)) &&
                   task.state == PAWL_TASK_WAITING && !tasks_has_timer(task.address)) {
            add_rest(each, task.site);
        }
    }
}

static void list_rests(void)
{
    bool has_news = false;
    FOR_EACH_PATIENT(each)
    {
        has_news |=
            each->task.state != PAWL_TASK_FINISHED && !each->task.instance && note_site(each);
    }
    if (has_news) {
        run_trial((trial_plan){WAITS_TO_REST, follow_quarters, note_rests});
    }
}

/* ---- The verdict ---- */

static bool is_settled(unsigned quarter G_GNUC_UNUSED)
{
    return subject.waits % WAITS_PER_INSPECTION == 0 && !self.find_open_site();
}

static void note_open_site(trial_outcome outcome)
{
    const bool is_final = outcome == TRIAL_RUNS_ON || outcome == TRIAL_STANDS;
    self.open_site = is_final ? self.find_open_site() : 0;
}

static bool stays_open(uint32_t (*find_open_site)(void))
{
    self.find_open_site = find_open_site;
    self.open_site = find_open_site();
    if (self.open_site) {
        const bool is_known =
            self.open_site == shared->convicted_site || machine_given.job->order.mode == JOB_REPLAY;
        run_trial((trial_plan){is_known ? WAITS_TO_CONFIRM : WAITS_TO_CONVICT, is_settled,
                               note_open_site});
    }
    return self.open_site;
}

bool hangs_judge(void)
{
    if (moves_can_fire()) {
        return false;
    }
    list_patients();
    take_census(false);
    bool (*const fail)(void) = stays_open(site_of_hung)    ? fail_as_hung
                               : stays_open(site_of_unmet) ? fail_as_unmet
                               : bare_main_hangs()         ? fail_as_hung_main
                                                           : NULL;
    if (fail) {
        machine_run(fail);
    } else if (may_learn() && !machine_given.job->order.is_brief) {
        list_rests();
    }
    return fail;
}

#include "foreign_hangs.h"

#include "census.h"
#include "conflicts.h"
#include "dead_ends.h"
#include "hangs.h"
#include "kernel.h"
#include "machine.h"
#include "support/process.h"

#include <glib.h>

/* What hangs, as a token has it, is a task; or this; or an empty loop, with its Thumb bit. */
enum { WHOLE_FIRMWARE = 1 };

/* Some schedule has exited only after more waits than would confirm a hang. Workers share it. */
static bool *lives_long;

static uint32_t hung;

void foreign_hangs_start(void)
{
    lives_long = process_reserve_shared(sizeof *lives_long);
}

static bool stays_hung(uint32_t (*find)(void), uint64_t waits)
{
    hung = find() ? hangs_confirm(&(hangs_question){find, .waits = waits}) : 0;
    return hung;
}

/* ---- Tasks ---- */

typedef struct {
    uint32_t ended, left, blocked;
} tally;

static tally count_kind(const kernel_entry *tasks, size_t count, uint32_t kind, uint32_t exiting)
{
    tally found = {0};
    for (const kernel_entry *each = tasks; each < tasks + count; each++) {
        if (each->kind == kind) {
            each->has_returned || each->id == exiting ? found.ended++ : found.left++;
            found.blocked += each->is_blocked;
        }
    }
    return found;
}

static void learn_from_tasks(bool has_exited)
{
    kernel_entry tasks[KERNEL_THREADS_MAX];
    const size_t count = kernel_list(tasks);
    for (size_t i = 0; i < count; i++) {
        const tally found = count_kind(tasks, count, tasks[i].kind,
                                       has_exited && !cpu.vector ? kernel_current() : 0);
        census_learn(census_kind_named(tasks[i].kind), found.ended, found.left,
                     has_exited ? 0 : found.blocked);
    }
}

static uint32_t find_hung_task(void)
{
    kernel_entry tasks[KERNEL_THREADS_MAX];
    const size_t count = kernel_list(tasks);
    for (const kernel_entry *each = tasks; each < tasks + count; each++) {
        const bool is_suspect = machine_is_replay()
                                    ? each->id == machine_given.job->findings[0].hung_task
                                    : count_kind(tasks, count, each->kind, 0).blocked >
                                          census_kind_named(each->kind)->fewest_left;
        if (each->is_blocked && is_suspect) {
            return each->id;
        }
    }
    return 0;
}

/* ---- Empty loops. An assertion's handler that is inlined leaves nothing else to see. ---- */

static kernel_entry looper; /* The thread in hand. */

static task_kind *loop_census_of(const kernel_entry *thread)
{
    return census_kind_named(~(thread->kind + thread->id));
}

static uint32_t find_looper_outside_loop(void)
{
    kernel_entry threads[KERNEL_THREADS_MAX];
    const size_t count = kernel_list(threads);
    for (const kernel_entry *each = threads; each < threads + count; each++) {
        if (each->id == looper.id && !dead_ends_is_empty_loop(each->pc)) {
            return each->id;
        }
    }
    return 0;
}

/* Returns whether it is in a loop that it never comes to in another schedule. */
static bool judge_looper(void)
{
    task_kind *known = loop_census_of(&looper);
    const bool loops = dead_ends_is_empty_loop(looper.pc);
    if (machine_is_replay()) {
        return loops && (looper.pc | 1) == machine_given.job->findings[0].hung_task;
    }
    if (census_may_learn() && loops && !known->most_waiting) {
        census_learn(known, false, 1, 1);
        conflicts_count_surprise(); /* Schedules that are closed may yet tell. */
    } else if (census_may_learn() && !loops && known->most_waiting && known->fewest_left &&
               stays_hung(find_looper_outside_loop, 0)) {
        census_learn(known, true, 0, 0);
    }
    return loops && !known->fewest_left;
}

static bool stops_in_loop(void)
{
    kernel_entry threads[KERNEL_THREADS_MAX];
    const size_t count = kernel_list(threads);
    for (size_t i = 0; i < count; i++) {
        looper = threads[i];
        if (!looper.has_returned && judge_looper()) {
            hung = looper.pc | 1;
            return true;
        }
    }
    return false;
}

static void learn_who_exits(void)
{
    kernel_entry threads[KERNEL_THREADS_MAX];
    const size_t count = kernel_list(threads);
    for (const kernel_entry *each = threads; each < threads + count && !cpu.vector; each++) {
        if (each->pc == cpu.pc) {
            census_learn(loop_census_of(each), true, 0, 0);
        }
    }
}

/* ---- The firmware as a whole ---- */

void foreign_hangs_note_exit(void)
{
    if (census_may_learn()) {
        learn_from_tasks(true);
        learn_who_exits();
        census_learn(census_kind_named(WHOLE_FIRMWARE), true, 0, 0);
    }
    if (lives_long && subject.waits > WAITS_TO_CONFIRM) {
        *lives_long = true;
    }
}

static uint32_t find_running_firmware(void)
{
    return machine.activity == MACHINE_EXITED ? 0 : WHOLE_FIRMWARE;
}

/* Under steps only firmware that has no tick is judged. Firmware that
   lives long is left to the bound on a schedule's waits, which is slower to give the same answer.
 */
static bool never_exits(void)
{
    task_kind *whole = census_kind_named(WHOLE_FIRMWARE);
    const bool stands = board_due_us() == PAWL_NEVER_US && machine.activity >= MACHINE_SPINS;
    if (subject.has_steps && !stands) {
        return false;
    }
    if (census_may_learn()) {
        census_learn(whole, false, 1, 1);
    }
    const bool may_exit = machine_is_replay()
                              ? machine_given.job->findings[0].hung_task == WHOLE_FIRMWARE
                              : !whole->fewest_left && (stands || !*lives_long);
    return may_exit && stays_hung(find_running_firmware, JOB_WAITS_MAX);
}

bool foreign_hangs_judge(void)
{
    if (census_may_learn()) {
        learn_from_tasks(false);
    }
    return machine.activity != MACHINE_EXITED &&
           (stops_in_loop() || stays_hung(find_hung_task, 0) || never_exits());
}

bool foreign_hangs_fail(void)
{
    static char message[PAWL_TEXT_MAX];
    hangs_note_failure(hung);
    subject.hung_task = hung;
    if (hung != WHOLE_FIRMWARE && hung & 1) {
        kernel_fail_in(looper.id, PAWL_FAULT_ASSERT,
                       "this stops for good in an empty loop, as for a failed check; in another "
                       "schedule it does not");
    }
    if (hung != WHOLE_FIRMWARE) {
        machine_given.job->progress.grounds.has_run_on = board_due_us() != PAWL_NEVER_US;
        g_snprintf(message, sizeof message, HANGS_WORDS, kernel_name(hung).name);
        kernel_fail_in(hung, PAWL_FAULT_DEADLOCK, message);
    }
    const bool sleeps =
        machine.activity > MACHINE_SPINS || kernel_is_idle() || kernel_last_blocked();
    kernel_fail_in(kernel_last_blocked(), sleeps ? PAWL_FAULT_DEADLOCK : PAWL_FAULT_LIVELOCK,
                   FOREIGN_HANGS_WORDS);
}

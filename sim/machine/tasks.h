/* What the machine knows of Pawl's tasks and threads. The firmware has told it where they lie: see
   <pawl/harness/host_call.h>. A release build tells only of its threads. Of a foreign image
   these give what kernel.h knows. */
#pragma once

#include "search/job.h"

#include <pawl/harness/protocol.h>
#include <pawl/task.h>

/* A list that is longer has been overwritten. */
enum { TASKS_MAX = 1 << 20 };

void tasks_start(uint32_t layout);

/* Whether an executor is running its tasks, as far as that is known. */
bool tasks_are_being_run(void);

/* The task or thread that has the processor; 0 in main and in a plain handler. */
uint32_t tasks_running_root(void);

/* The same, unless it has begun to wait; and that by name. */
uint32_t tasks_running_task(void);
story_task tasks_name_running(void);

/* Of the wait that it last began, in whichever of its calls runs; or 0. */
uint32_t tasks_running_site(void);

/* Of the task that it works for. The name is empty for 0. */
story_task tasks_name_of(uint32_t task);

/* A task or thread that has ever been started. All are addresses, but `instance` and `state`. */
typedef struct {
    uint32_t address, name, instance, site, next;
    pawl_task_state state;
} tasks_entry;

/* Behind the last, and for 0, the address is 0. */
tasks_entry tasks_first_entry(void);
tasks_entry tasks_entry_of(uint32_t task);

/* Whether a timer will end its wait, if nothing else does. */
bool tasks_has_timer(uint32_t task);

/* A task of the host's that has the name of the firmware's, for the player's events. */
const pawl_task *tasks_stand_in(uint32_t task);

/* Fails the firmware if its locks and joins form a cycle. */
void tasks_check_locks(void);

typedef struct {
    pawl_site site;
    char file[PAWL_TEXT_MAX], text[PAWL_TEXT_MAX];
} tasks_site;

/* Null for null. */
const pawl_site *tasks_read_site(uint32_t site, tasks_site *room);

/* ---- Threads, each known by its address ---- */

void tasks_start_threads(uint32_t layout);
bool tasks_have_threads(void);
uint32_t tasks_current_thread(void);

/* Of the task that it is running, or else its own. */
story_task tasks_name_thread(uint32_t thread);

bool tasks_thread_has_ended(uint32_t thread);
bool tasks_stack_holds(uint32_t thread, uint32_t address);

/* Of a thread that has just lost the processor. `has_yielded` says that it asked for the switch. */
bool tasks_was_preempted(uint32_t thread, bool has_yielded);

/* Whether any thread is ready. If not, it is main that sleeps. */
bool tasks_have_ready_thread(void);

/* How many ready threads have the running one's priority, if a switch may come. */
unsigned tasks_count_equals(void);

bool tasks_have_slices(void);
bool tasks_switch_is_plain(void);
uint32_t tasks_rotate_function(void);

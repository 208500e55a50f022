/* What a failure's report tells of the firmware's tasks. Firmware never uses this.

   The core of a checked build works it out. The player may be in the same image, or outside it in
   the machine, so these structs are laid out alike on every target. */
#pragma once

#include <pawl/harness/protocol.h>
#include <pawl/task.h>

PAWL_BEGIN_DECLS

/* ---- The core ---- */

typedef struct {
    pawl_task_status status;   /* Its deadline is by the firmware's clock. */
    uint64_t name, file, code; /* The addresses of strings. */
    uint64_t next;             /* The task that was first started after it, or 0. */
    uint64_t thread;           /* The thread that serves its executor, unless that is main; or 0. */
    uint64_t has_timer;        /* Which will end its wait, if nothing else does. */
} pawl_task_summary;

void pawl_task_summarize(const pawl_task *task, pawl_task_summary *summary);

typedef struct {
    pawl_call_place place;
    uint64_t file, code; /* The addresses of strings; 0 past the last call. */
} pawl_call_summary;

void pawl_call_summarize(const pawl_task *task, pawl_call_summary *summary, unsigned index);

/* Looks at the tasks from `first` on. If locks and joins form a cycle that nothing could end, gives
   the site of a wait in it. */
void pawl_find_lock_cycle(const pawl_task *first, const pawl_site **site);

/* Fails firmware that ends without having run what it started. */
void pawl_check_exit(void);

/* ---- The player ---- */

void pawl_tell_task(pawl_message_kind kind, const pawl_task_summary *summary);

/* Each of a task's calls follows it. `kind` is that of the task's message. */
void pawl_tell_call(pawl_message_kind kind, const pawl_call_summary *summary);

/* ---- Whoever can reach the tasks, for the player ---- */

void pawl_tell_tasks(pawl_message_kind kind);

/* The task that is running, if one is; and then its thread. */
void pawl_tell_culprit(void);

PAWL_END_DECLS

/* A handle on a task, with which others can wait for its end or abort it.

       static pawl_handle upload;

       pawl_spawn_into(&upload, send_file, 1, .name = "log");
       PAWL_AWAIT(pawl_join(&upload));

   Zero is a handle with no task, which counts as finished. A handle holds one task at a time, must
   outlive it, and is not confused by later tasks in the same slot. */
#pragma once

#include <pawl/driver/guard.h>
#include <pawl/waker.h>

PAWL_BEGIN_DECLS

typedef enum { PAWL_FINISHED, PAWL_ABORTED, PAWL_ALIVE } pawl_fate;

typedef struct {
    pawl_guard guard;
    pawl_secondary_executor *executor; /* Set this for tasks that run there, and not in pawl_run. */
    pawl_task *task;
    pawl_waker joiners;
    pawl_task reaper; /* An abort is carried out in the task's own executor. */
    uint8_t last_fate;
} pawl_handle;

/* As pawl_spawn and pawl_try_spawn. */
#define pawl_try_spawn_into(handle, name, priority, ...)                                           \
    PAWL_SPAWN(pawl_handle_start, handle, name, priority, __VA_ARGS__)
#define pawl_spawn_into(handle, name, priority, ...)                                               \
    PAWL_MUST_SPAWN(name, pawl_try_spawn_into(handle, name, priority, __VA_ARGS__))

/* Awaitable: ends once the task has ended and its slot is free; pawl_outcome is then its pawl_fate.
   Any number of tasks may join. Cancelling a join does nothing to the task. */
#define pawl_join(handle) pawl_join_start(PAWL_WAITER, handle)

/* Ends the task at its present wait, or where it next suspends if it is running or has just been
   granted something. Then one more wait may be granted before the abort has its turn. Waits that
   finish at once do not suspend, so a long loop should yield. Its cleanups run and its mutexes are
   released, in its executor and at its priority; join it to wait for that. Safe in handlers, and
   harmless if the task has ended. */
void pawl_abort(pawl_handle *handle);

static inline pawl_fate pawl_fate_of(const volatile pawl_handle *handle)
{
    return handle->task ? PAWL_ALIVE : (pawl_fate)handle->last_fate;
}

void pawl_handle_start(pawl_task *task, pawl_handle *handle, unsigned priority);
pawl_status pawl_join_start(pawl_waiter *waiter, pawl_handle *handle);

PAWL_END_DECLS

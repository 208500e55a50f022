/* A condition variable: tasks wait on it for a change in the state that a mutex guards.

       static pawl_mutex lock;
       static pawl_condition job_added;
       static bool has_job(void *jobs);

       PAWL_AWAIT(pawl_condition_lock_when(&self->wait, &job_added, &lock, has_job, &jobs));
       take_job(&jobs);
       pawl_mutex_unlock(&lock);

   Zero is a condition that nobody waits on. A wait needs a pawl_condition_frame in its task's
   frame. Waiters are notified by priority, then by arrival.

   The mutex is held after a wait that finishes, and not after one that is cancelled or times out,
   just as with pawl_mutex_lock; so a cleanup cannot count on it. A waiter that is cancelled once
   notified, while it waits for the mutex, passes the notification on. The waits are async
   functions, so one that loses a select may yet finish: pawl_finished tells, and pawl_timed_out
   allows for it.

   A notification that finds nobody waiting is not kept, so change the state under the mutex. To
   wait for state that a handler changes, use <pawl/waker.h>. */
#pragma once

#include <pawl/mutex.h>
#include <pawl/waker.h>

PAWL_BEGIN_DECLS

typedef struct {
    pawl_waker waiters;
} pawl_condition;

/* Awaitable: locks the mutex at a moment when `predicate(argument)` is true. The predicate runs in
   the task, with the mutex held: at first, and after each notification. Prefer this form, in which
   the test cannot be forgotten and one timeout covers the whole wait. */
#define pawl_condition_lock_when(frame, condition, mutex, predicate, argument)                     \
    (PAWL_CALL_PREPARE(pawl_condition, frame, condition, mutex, predicate, argument),              \
     pawl_condition_start(PAWL_WAITER, (pawl_condition_frame *)pawl_frame,                         \
                          PAWL_CALLER(#condition)))

/* Awaitable: unlocks the mutex, which the task must hold, waits for a notification, and locks it
   again. Call it in a loop, as the state may change again in between. In a select, write it first:
   a wait that is never started unlocks nothing. */
#define pawl_condition_wait(frame, condition, mutex)                                               \
    pawl_condition_lock_when(frame, condition, mutex, NULL, NULL)

/* Both are safe in handlers, and with or without the mutex. */
void pawl_condition_notify_one(pawl_condition *condition);
void pawl_condition_notify_all(pawl_condition *condition);

/* ---- What the macros above are made of ---- */

typedef struct {
    pawl_condition *condition;
    pawl_mutex *mutex;
    bool (*predicate)(void *argument);
    void *argument;
} pawl_condition_fields;

typedef struct {
    pawl_call_link link;
    pawl_condition_fields fields;
    pawl_guard pass_on; /* Of a notification. */
#if PAWL_CHECKED
    const pawl_site *site;
#endif
} pawl_condition_frame;

pawl_call_status pawl_condition_start(pawl_waiter *waiter, pawl_condition_frame *frame,
                                      const pawl_site *site);

PAWL_END_DECLS

/* What the explored tests of threads share. */
#pragma once

#include "world.h"

#include <pawl/detail/timers.h>

enum { LOW = 1, MIDDLE, HIGH };

static PAWL_THREAD(1024) first, second, third, fourth PAWL_UNUSED;

static pawl_semaphore jobs_done;

static inline void count_job(void)
{
    pawl_semaphore_release(&jobs_done, 1);
}

/* In a thread, or in a task that a thread runs. */
static inline void require_most_urgent(void)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_thread *thread = pawl_cpu.threads->current;
    PAWL_ASSERT(pawl_cpu.threads->turns.executor.ready.first == &thread->turn);
    PAWL_ASSERT(thread->turn.priority >= thread->running->waiter.priority &&
                !pawl_cpu.threads->is_held);
#if PAWL_CHECKED
    PAWL_ASSERT(thread->turn.priority >= pawl_current_task()->waiter.priority);
    PAWL_ASSERT(thread->running == pawl_current_task()->root);
#endif
    pawl_critical_exit(state);
}

static inline void do_job(void)
{
    require_most_urgent();
    count_job();
}

/* A job that is lost is a deadlock. */
static inline void run_jobs(unsigned count)
{
    PAWL_BLOCK(pawl_semaphore_acquire(&jobs_done, count));
    pawl_run();
    pawl_critical_enter();
    PAWL_ASSERT(!jobs_done.permits && !pawl_cpu.threads->turns.executor.timers.tree);
    PAWL_ASSERT(!pawl_timers_have_unsorted(&pawl_cpu.threads->turns.executor.timers));
    PAWL_ASSERT(!pawl_cpu.threads->turns.executor.ready.first->next);
}

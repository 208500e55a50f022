#include "supervisor.h"

#include <pawl/deadline.h>

static void release(pawl_guard *guard, bool cancelled PAWL_UNUSED)
{
    ((pawl_deadline *)guard)->frame = NULL;
}

static bool ends_with(const pawl_guard *guard, const pawl_call_link *frame)
{
    return ((const pawl_deadline *)guard)->frame == frame;
}

static const pawl_guard_kind kind = {.release = release, .ends_with = ends_with};

/* The one that was set last, by the task or else by those whose branch it is. */
static uint64_t deadline_us(const pawl_task *task)
{
    for (; task; task = pawl_task_parent(task)) {
        for (const pawl_guard *guard = task->guards; guard; guard = guard->next) {
            if (guard->kind == &kind) {
                return ((const pawl_deadline *)guard)->time.us;
            }
        }
    }
    return PAWL_NEVER_US;
}

/* Whether the waiter is still a ready task of that priority, which another context can change. */
static bool is_ready_at(const pawl_executor *executor, const pawl_waiter *waiter, unsigned priority)
{
    return waiter->priority == priority &&
           (executor->ready.first == waiter || waiter->previous->next == waiter);
}

static pawl_waiter *earliest(pawl_executor *executor)
{
    pawl_waiter *best = executor->ready.first;
    const unsigned priority = best->priority;
    uint64_t best_us = PAWL_NEVER_US;
    for (pawl_waiter *each = best; each && each->priority == priority; each = each->next) {
        const uint64_t each_us = deadline_us((pawl_task *)each);
        if (each_us < best_us) {
            best = each;
            best_us = each_us;
        }
        pawl_admit_interrupts();
        const pawl_waiter *first = executor->ready.first;
        if (!first || first->priority != priority || !is_ready_at(executor, each, priority)) {
            return NULL;
        }
    }
    return best;
}

void pawl_deadline_set(pawl_deadline *deadline, pawl_task *task, const void *frame,
                       pawl_instant time)
{
    pawl_require_lasting(deadline);
    const uint32_t state = pawl_critical_enter();
    deadline->time = time;
    if (!deadline->frame) {
        deadline->frame = frame;
        pawl_guard_add(task, &deadline->guard, &kind);
    }
    pawl_supervising.choose = earliest;
    pawl_supervise();
    pawl_critical_exit(state);
}

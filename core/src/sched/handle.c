#include "cancel.h"
#include "ready.h"

#include <pawl/handle.h>

static bool is_aborting(const pawl_handle *handle)
{
    return handle->reaper.continuation.poll != NULL;
}

static bool tell_fate(pawl_waker *joiners, pawl_waiter *joiner)
{
    const pawl_handle *handle = PAWL_CONTAINER_OF(joiners, pawl_handle, joiners);
    joiner->amount = handle->last_fate;
    return true;
}

static void release(pawl_guard *guard, bool cancelled)
{
    pawl_handle *handle = (pawl_handle *)guard;
    if (is_aborting(handle)) {
        pawl_task_detach(&handle->reaper);
        handle->reaper.continuation.poll = NULL;
    }
    handle->task = NULL;
    handle->last_fate = cancelled ? PAWL_ABORTED : PAWL_FINISHED;
    pawl_waker_wake_masked(&handle->joiners, tell_fate, 0);
}

/* A task that is being aborted may hold what a more urgent one waits for. */
static pawl_waiter *servant(pawl_guard *guard)
{
    pawl_handle *handle = (pawl_handle *)guard;
    return is_aborting(handle) ? &handle->reaper.waiter : NULL;
}

static const pawl_guard_kind kind = {
    .release = release, .servant = servant, .outlives_task = true, .ends_waits = true};

void pawl_handle_start(pawl_task *task, pawl_handle *handle, unsigned priority)
{
    pawl_require_lasting(handle);
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE(!handle->task, "this handle still holds a task; join that first");
    handle->task = task;
    pawl_guard_add(task, &handle->guard, &kind);
    pawl_task_start(task, handle->executor, priority);
    pawl_critical_exit(state);
}

pawl_status pawl_join_start(pawl_waiter *waiter, pawl_handle *handle)
{
    pawl_wait_begin(waiter);
    waiter->amount = handle->last_fate;
    return handle->task ? pawl_waker_park(&handle->joiners, waiter) : PAWL_DONE;
}

static void reap(pawl_task *reaper)
{
    const pawl_handle *handle = PAWL_CONTAINER_OF(reaper, pawl_handle, reaper);
    pawl_port_mask();
    pawl_task *busy = pawl_task_busy_part(handle->task);
    if (!busy) {
        pawl_task_withdraw(handle->task);
        pawl_task_end(handle->task, true);
        return;
    }
    pawl_make_ready(reaper->waiter.executor, &reaper->waiter);
    pawl_task_hasten(busy);
    if (is_aborting(handle)) {
        pawl_task_detach(handle->task);
    }
}

void pawl_abort(pawl_handle *handle)
{
    const uint32_t state = pawl_critical_enter();
    pawl_task *task = handle->task;
    if (task && !is_aborting(handle)) {
        if (!pawl_task_busy_part(task)) {
            pawl_task_detach(task);
        }
        pawl_servant_prepare(&handle->reaper, task, reap);
        pawl_task_schedule(&handle->reaper);
    }
    pawl_critical_exit(state);
}

/* Which thread runs. A thread's turn has the priority of the most urgent task that it is in the
   middle of or has ready. So whatever a task inherits, its thread does. */
#include "scheduler.h"

pawl_scheduler pawl_the_scheduler;
pawl_thread pawl_main_thread;

/* With no thread ready, it is main's stack that sleeps. */
static pawl_thread *chosen(void)
{
    return PAWL_TURNS->ready.first ? (pawl_thread *)PAWL_TURNS->ready.first : &pawl_main_thread;
}

/* Whether the thread that leads this priority has only inherited it. */
static bool is_borrowed(unsigned priority)
{
    const pawl_thread *leader = (pawl_thread *)*pawl_queue_group(&PAWL_TURNS->ready, priority);
    return leader && leader->turn.priority == priority && leader->running &&
           pawl_base_priority(&leader->running->waiter) < priority;
}

/* A thread goes behind its equals, but for two cases. Giving back what it inherited does not cost
   it its place. And a timeout must not wait for the very thread that it lends its priority to. */
static void place_turn(pawl_thread *thread, unsigned priority, bool may_be_timeout)
{
    pawl_waiter *turn = &thread->turn;
    if (turn->place && turn->priority == priority) {
        return;
    }
    const bool goes_first =
        (turn->place && priority < turn->priority) || (may_be_timeout && is_borrowed(priority));
    if (turn->place) {
        pawl_queue_remove(&PAWL_TURNS->ready, turn);
    }
    turn->place = (uintptr_t)&PAWL_TURNS->ready;
    turn->priority = (uint8_t)priority;
    if (goes_first) {
        pawl_queue_push_first(&PAWL_TURNS->ready, turn);
    } else {
        pawl_queue_push(&PAWL_TURNS->ready, turn);
    }
}

static void drop_turn(pawl_thread *thread)
{
    if (thread->turn.place) {
        pawl_queue_remove(&PAWL_TURNS->ready, &thread->turn);
        thread->turn.place = 0;
    }
}

void pawl_thread_review(pawl_thread *thread)
{
    const pawl_waiter *first = PAWL_TURNS->ready.first;
    const pawl_waiter *next = thread->task.waiter.executor->ready.first;
    if (next && (!thread->running || next->priority > thread->running->waiter.priority)) {
        place_turn(thread, next->priority, next->is_branch);
    } else if (thread->running) {
        place_turn(thread, thread->running->waiter.priority, false);
    } else {
        drop_turn(thread);
    }
    if (PAWL_TURNS->ready.first != first || PAWL_TURNS->gate != PAWL_GATE_OPEN) {
        pawl_port_switch_soon();
    }
}

/* Gives a blocked thread its turn back. */
PAWL_INLINE void unblock(pawl_thread *thread)
{
    thread->state = PAWL_THREAD_IN_OWN_CODE;
    const pawl_waiter *first = PAWL_TURNS->ready.first;
    if (PAWL_LIKELY(!first || first->priority < thread->turn.priority)) {
        pawl_queue_start_group(&PAWL_TURNS->ready.first, &thread->turn);
        pawl_port_switch_soon();
        return;
    }
    pawl_queue_push(&PAWL_TURNS->ready, &thread->turn);
    if (PAWL_TURNS->gate != PAWL_GATE_OPEN) {
        pawl_port_switch_soon();
    }
}

static void wake(pawl_waiter *waiter)
{
    pawl_executor *executor = waiter->executor;
    pawl_grant(waiter);
    if (PAWL_LIKELY(executor->host->state == PAWL_THREAD_BLOCKED)) {
        unblock(executor->host);
    } else {
        pawl_queue_push(&executor->ready, waiter);
        pawl_thread_review(executor->host);
    }
}

/* The thread has blocked on one plain wait, with no turn. If it is a servant that is ready, such as
   a timeout, the thread must run that and then wait on. */
static void notify_blocked(pawl_thread *thread)
{
    pawl_queue *ready = &thread->executor.ready;
    thread->turn.priority = thread->task.waiter.priority;
    if (ready->first == &thread->task.waiter) {
        pawl_queue_pop(ready);
        unblock(thread);
    } else if (ready->first) {
        thread->state = PAWL_THREAD_SERVING;
        thread->running = NULL;
        thread->turn.place = 0;
        pawl_thread_review(thread);
    }
}

/* An executor has another ready task, or one of its tasks another priority. */
static void notify(pawl_executor *executor)
{
    if (executor->host->state == PAWL_THREAD_BLOCKED) {
        notify_blocked(executor->host);
    } else {
        pawl_thread_review(executor->host);
    }
}

static void notify_scheduler(pawl_executor *turns PAWL_UNUSED)
{
    pawl_port_switch_soon();
}

void pawl_thread_adopt(pawl_thread *thread, pawl_executor *executor)
{
    executor->role = PAWL_ROLE_THREAD;
    executor->wake = wake;
    executor->notify = notify;
    executor->host = thread;
}

#if PAWL_CHECKED

static void note_whose_time_runs(void)
{
    if (pawl_supervising.charge) {
        pawl_supervising.charge(pawl_the_scheduler.current->running);
    }
}

/* A thread that goes on from a wait makes its own event. */
static void note_switch(pawl_thread *former)
{
    const pawl_thread *next = pawl_the_scheduler.current;
    if (next == former) {
        return;
    }
    former->preempted = pawl_running;
    pawl_running = next->preempted;
    note_whose_time_runs();
    if (next->running && pawl_running.task->waiter.state != PAWL_TASK_READY) {
        pawl_trace_record(PAWL_EVENT_TASK, (uintptr_t)next->running->root, PAWL_RUN_IS_RESUMED);
    }
}

#else
#define note_whose_time_runs() ((void)0)
#define note_switch(former) ((void)(former))
#endif

static pawl_task *wait_for_task(pawl_thread *thread)
{
    const bool ends_when_idle = thread == &pawl_main_thread && thread->state != PAWL_THREAD_SERVING;
    for (;;) {
        pawl_thread_review(thread);
        if (chosen() != thread) {
            pawl_port_switch_soon();
        }
        pawl_admit_interrupts();
        pawl_executor *executor = thread->task.waiter.executor;
        pawl_task *task = executor->ready.first ? pawl_supervised_next(executor) : NULL;
        if (task || (ends_when_idle && !pawl_cpu.live_tasks)) {
            return task;
        }
        if (!PAWL_TURNS->ready.first) {
            pawl_port_sleep();
        }
    }
}

/* A turnstile's usher runs where the next waiter does, and must not cost that one its place. */
static bool has_run_an_usher(const pawl_thread *thread)
{
    return thread->task.waiter.executor == &thread->executor && thread->running != &thread->task;
}

bool pawl_thread_run_next(pawl_thread *thread)
{
    /* Each poll is a turn of its own, so tasks take turns with threads of their priority. */
    if (!has_run_an_usher(thread)) {
        thread->slice_used_us = 0;
        drop_turn(thread);
    }
    thread->running = NULL;
    note_whose_time_runs();
    pawl_task *task = wait_for_task(thread);
    thread->running = task ? pawl_task_root(task) : &thread->task;
    note_whose_time_runs();
    pawl_thread_review(thread);
    if (task) {
        pawl_supervised_poll(task);
    } else {
        pawl_task_note_poll(&thread->task);
    }
    return task != NULL;
}

static bool serve(pawl_executor *executor)
{
    return pawl_thread_run_next(executor->host);
}

void pawl_scheduler_start(void)
{
    pawl_scheduler *scheduler = &pawl_the_scheduler;
    scheduler->serve = serve;
#if PAWL_CHECKED
    scheduler->stack_used = pawl_port_stack_used;
#endif
    scheduler->current = &pawl_main_thread;
    scheduler->turns.executor.role = PAWL_ROLE_SCHEDULER;
    scheduler->turns.executor.notify = notify_scheduler;
    pawl_timers_move(&scheduler->turns.executor.timers, &pawl_cpu.main_executor.timers);
    scheduler->turns.executor.gate = PAWL_GATE_ALARM; /* To ask for the alarm for those. */
    pawl_executor_enlist(&scheduler->turns);
    pawl_port_threads_start(&pawl_main_thread);
    pawl_cpu.threads = scheduler;

    pawl_thread_adopt(&pawl_main_thread, &pawl_cpu.main_executor);
    pawl_cpu.main_executor.gate = PAWL_GATE_SUPERVISED;
    pawl_supervise();
    note_whose_time_runs();
    pawl_thread_review(&pawl_main_thread);
}

void pawl_threads_rotate(void)
{
    pawl_queue_rotate(&PAWL_TURNS->ready);
    pawl_port_switch_soon();
}

PAWL_ALWAYS_INLINE pawl_thread *switch_to(pawl_thread *next)
{
    pawl_thread *former = pawl_the_scheduler.current;
    pawl_the_scheduler.current = next;
    note_switch(former);
    pawl_port_unmask();
    return next;
}

/* All that a switch may have to do besides taking the first turn. */
PAWL_NOINLINE static pawl_thread *switch_with_care(void)
{
    pawl_scheduler *scheduler = &pawl_the_scheduler;
    if (scheduler->is_held) {
        return switch_to(scheduler->current);
    }
    if (PAWL_TURNS->gate != PAWL_GATE_OPEN) {
        pawl_supervisor_attend(PAWL_TURNS);
    }
    if (scheduler->slice.keep) {
        scheduler->slice.keep();
    }
    return switch_to(chosen());
}

pawl_thread *pawl_threads_switch(void)
{
    pawl_port_mask();
    pawl_waiter *first = PAWL_TURNS->ready.first;
    if (PAWL_UNLIKELY(!first || PAWL_TURNS->gate != PAWL_GATE_OPEN)) {
        return switch_with_care();
    }
    return switch_to((pawl_thread *)first);
}

/* A thread's life, and the one adapter through which it blocks on any wait. */
#include "branches.h"
#include "scheduler.h"

void pawl_thread_resume(pawl_task *task)
{
    pawl_port_mask();
    pawl_thread_around(task)->state = PAWL_THREAD_IN_OWN_CODE;
}

#if PAWL_CHECKED

static struct {
    pawl_thread *latest; /* Each that has ever started, back from this one. */
    unsigned changes;
} names;

/* Threads of one name are told apart by number, from the second on. */
static uint32_t next_instance(const char *name, uint32_t state)
{
    uint32_t last;
    unsigned changes;
    do {
        last = 0;
        changes = names.changes;
        for (const pawl_thread *other = names.latest; other; other = other->named_before) {
            const uint32_t number = other->task.instance ? other->task.instance : 1;
            if (number > last && !__builtin_strcmp(other->task.name, name)) {
                last = number;
            }
            pawl_critical_gap(state);
        }
    } while (changes != names.changes);
    return last ? last + 1 : 0;
}

/* Call it inside pawl_critical_enter, which gave `state`. */
static void name_thread(pawl_thread *thread, const pawl_site *site, uint32_t state)
{
    pawl_task *task = &thread->task;
    if (!task->name || __builtin_strcmp(task->name, site->text) != 0) {
        task->instance = next_instance(site->text, state);
        names.changes++;
    }
    if (!task->name) {
        thread->named_before = names.latest;
        names.latest = thread;
    }
    pawl_task_register(task, site->text, task->instance, site);
    task->is_thread = true;
    task->name = site->text;
    thread->preempted = (pawl_running_task){.task = task};
}

/* As an executor does for a task that it polls. */
PAWL_INLINE void note_running(pawl_thread *thread)
{
    pawl_port_mask();
    pawl_has_run = true;
    thread->task.polls += pawl_supervising.charge != NULL;
    pawl_task_note_poll(&thread->task);
    pawl_port_unmask();
}

#else
#define name_thread(thread, site, state) ((void)(site))
#define note_running(thread) ((void)0)
#endif

static void prepare_task(pawl_thread *thread, pawl_executor *executor, unsigned priority)
{
    pawl_task_place(&thread->task, NULL, priority);
    thread->task.waiter.executor = executor;
    thread->task.waiter.previous = &thread->task.waiter;
    thread->task.continuation.poll = pawl_thread_resume;
    thread->running = &thread->task;
}

PAWL_NOINLINE static pawl_thread *adopt_main(void)
{
    static const pawl_site start = {.file = "", .text = "main"};
    pawl_thread *thread = &pawl_main_thread;
    const uint32_t state = pawl_critical_enter();
    prepare_task(thread, &pawl_cpu.main_executor, PAWL_PRIORITY_MAX);
    name_thread(thread, &start, state);
    pawl_waiter_note(&thread->task.waiter, PAWL_TASK_RUNNING);
    pawl_task *caller =
        pawl_cpu.main_executor.polled ? pawl_cpu.main_executor.polled : &thread->task;
    pawl_task_note_running(caller);
    thread->running = pawl_task_root(caller);
    pawl_scheduler_start();
    pawl_critical_exit(state);
    return thread;
}

/* A guard whose function has returned lies below the stack pointer, or is zeroed by the next call.
   One that a deeper call has overwritten cannot be told. */
PAWL_NOINLINE static void require_live_guards(const pawl_thread *thread)
{
    const uintptr_t bottom = (uintptr_t)thread->stack.memory;
    const size_t dead_size = bottom ? pawl_port_stack_pointer() - bottom : 0;
    for (const pawl_guard *guard = thread->task.guards; guard; guard = guard->next) {
        PAWL_REQUIRE((uintptr_t)guard - bottom >= dead_size && guard->kind,
                     "a function has returned with a lock or a ticket that lay on its stack");
    }
}

/* A wait's arguments are the thread's own code. An async function that it has called is not. */
static inline bool is_in_own_code(const pawl_thread *thread)
{
    return pawl_current_task() == &thread->task &&
           thread->task.continuation.poll == pawl_thread_resume &&
           !pawl_group_around(&thread->task.waiter);
}

/* For what only a thread's own code may do. */
PAWL_INLINE pawl_thread *calling_thread(const pawl_site *site)
{
    PAWL_REQUIRE_AT(!pawl_port_in_handler(), "only a thread may do this, and not a handler", site,
                    NULL);
    PAWL_REQUIRE_AT(!pawl_port_masked(), "a thread may not wait inside a critical section", site,
                    NULL);
    pawl_thread *thread = pawl_the_scheduler.current;
    if (PAWL_UNLIKELY(!thread)) {
        thread = adopt_main();
    }
    if (PAWL_CHECKED && thread->task.guards) {
        require_live_guards(thread);
    }
    PAWL_REQUIRE_AT(is_in_own_code(thread),
                    "only a thread may do this, and not a task or an async function", site, NULL);
    return thread;
}

void pawl_thread_launch(pawl_thread *thread, void *stack, size_t stack_size,
                        void (*function)(void *argument), void *argument, unsigned priority,
                        const pawl_site *site)
{
    PAWL_REQUIRE_AT(!pawl_port_in_handler(), "a handler may not start a thread", site, NULL);
    PAWL_REQUIRE_AT(priority <= PAWL_PRIORITY_MAX, "a thread's priority runs from 0 to 31", site,
                    NULL);
    if (!pawl_cpu.threads) {
        adopt_main();
    }
    uint32_t state = pawl_critical_enter();
    if (thread->task.continuation.poll) {
        PAWL_MISUSE("this thread is running, or is not static; join it first", site);
    }
    prepare_task(thread, &thread->executor, priority);
    pawl_cpu.live_tasks++;
    pawl_critical_exit(state);

    if (!thread->stack.memory) {
        thread->stack.memory = stack;
        thread->stack.size = stack_size;
    }
    pawl_port_stack_prepare(thread);
    thread->executor = (pawl_executor){0};
    pawl_thread_adopt(thread, &thread->executor);
    thread->argument = argument;
    thread->function = function;

    state = pawl_critical_enter();
    name_thread(thread, site, state);
    pawl_waiter_note(&thread->task.waiter, PAWL_TASK_READY);
    pawl_thread_review(thread);
    pawl_critical_exit(state);
    pawl_port_barrier();
}

/* The stack is dead by now, so such a guard cannot be asked what it is. */
static inline bool has_guard_on_stack(const pawl_thread *thread)
{
    const pawl_guard *guard = thread->task.guards;
    while (guard && (uintptr_t)guard - (uintptr_t)thread->stack.memory >= thread->stack.size) {
        guard = guard->next;
    }
    return guard != NULL;
}

void pawl_thread_enter(void)
{
    pawl_thread *thread = pawl_the_scheduler.current;
    note_running(thread);
    thread->function(thread->argument);

    PAWL_REQUIRE(!pawl_port_masked(), "a thread may not end inside a critical section");
    pawl_port_mask();
    PAWL_REQUIRE(!has_guard_on_stack(thread), "a thread ends while it holds a lock or a ticket");
    pawl_threads_hold(); /* A joiner may start it again, on this very stack. */
    pawl_task_end(&thread->task, false);
    for (pawl_waiter *joiner; (joiner = pawl_queue_pop(&thread->joiners));) {
        pawl_wake(joiner);
        pawl_admit_interrupts();
    }
    pawl_threads_release();
    for (;;) {
        pawl_thread_run_next(thread);
    }
}

pawl_status pawl_thread_join_start(pawl_waiter *waiter, pawl_thread *thread)
{
    pawl_wait_begin(waiter);
    PAWL_REQUIRE(pawl_task_root((pawl_task *)waiter) != &thread->task, "a thread joins itself");
    waiter->amount = 0;
    return thread->task.continuation.poll ? pawl_park(&thread->joiners, waiter) : PAWL_DONE;
}

PAWL_HOT pawl_thread *pawl_block_begin(const pawl_site *site)
{
    pawl_thread *thread = calling_thread(site);
    PAWL_NOTE_SITE(&thread->task, site);
    if (PAWL_CHECKED) {
        pawl_running.stack_top = pawl_port_stack_pointer();
    }
    return thread;
}

/* The last poll is of the thread's own task or of its branch, so the thread has the right turn. */
PAWL_NOINLINE static void serve_until_resumed(pawl_thread *thread)
{
    PAWL_REQUIRE(pawl_port_masked(), "a wait must suspend masked; see pawl_wait_begin");
    if (PAWL_CHECKED) {
        pawl_running.stack_top = pawl_port_stack_pointer();
    }
    for (thread->state = PAWL_THREAD_SERVING; thread->state == PAWL_THREAD_SERVING;) {
        pawl_thread_run_next(thread);
    }
    pawl_port_unmask();
}

/* For one plain wait, with or without a timeout: the thread's executor has nothing to run. */
PAWL_INLINE void block(pawl_thread *thread, bool has_timeout)
{
    thread->state = PAWL_THREAD_BLOCKED;
    if (PAWL_LIKELY(PAWL_TURNS->ready.first == &thread->turn)) {
        pawl_queue_pop(&PAWL_TURNS->ready);
    } else {
        pawl_queue_remove(&PAWL_TURNS->ready, &thread->turn);
    }
    pawl_port_switch_now();
    if (PAWL_UNLIKELY(thread->state ==
                      PAWL_THREAD_SERVING)) { /* Its executor has been given something to run. */
        pawl_port_mask();
        serve_until_resumed(thread);
        return;
    }
    note_running(thread);
    if (has_timeout) { /* Its poll stops the timer. */
        thread->task.continuation.poll(&thread->task);
        pawl_port_unmask();
    }
}

PAWL_HOT unsigned pawl_block_end(pawl_thread *thread, bool suspended, pawl_wait_kind kind)
{
    if (PAWL_CHECKED) {
        pawl_has_run = true; /* The others have had their chance, even if this wait ends at once. */
    }
    if (!suspended) {
        pawl_port_unmask();
    } else if (kind == PAWL_CALL_WAIT ||
               (kind == PAWL_GROUP_WAIT && pawl_group_around(&thread->task.waiter)) ||
               thread->executor.ready.first || thread == &pawl_main_thread) {
        serve_until_resumed(thread);
    } else {
        block(thread, kind == PAWL_GROUP_WAIT);
    }
    if (PAWL_CHECKED) {
        pawl_running.stack_top = 0;
    }
    return thread->task.waiter.amount;
}

PAWL_HOT void pawl_thread_yield(void)
{
    pawl_thread *thread = calling_thread(NULL);
    pawl_port_mask();
    pawl_queue_rotate(&PAWL_TURNS->ready);
    pawl_waiter_note(&thread->task.waiter, PAWL_TASK_READY);
    pawl_port_switch_now();
    note_running(thread);
}

void pawl_thread_set_priority(unsigned priority)
{
    PAWL_REQUIRE(priority <= PAWL_PRIORITY_MAX, "a thread's priority runs from 0 to 31");
    pawl_thread *thread = calling_thread(NULL);
    pawl_port_mask();
    thread->task.waiter.own_priority = priority & PAWL_PRIORITY_MAX;
    pawl_priority_review(&thread->task);
    pawl_port_switch_now();
}

void pawl_thread_host(pawl_executor *executor, const pawl_site *site)
{
    pawl_thread *thread = pawl_block_begin(site);
    pawl_port_mask();
    PAWL_REQUIRE_AT(thread != &pawl_main_thread, "main has an executor already; call pawl_run",
                    site, NULL);
    PAWL_REQUIRE_AT(executor->role == PAWL_ROLE_UNSERVED,
                    "this is no PAWL_THREAD_EXECUTOR, or another thread serves it", site, NULL);
    pawl_thread_adopt(thread, executor);
    thread->task.waiter.executor = executor;
    pawl_waiter_note(&thread->task.waiter, PAWL_TASK_WAITING);
    pawl_cpu.live_tasks--;
    for (;;) {
        pawl_thread_run_next(thread);
    }
}

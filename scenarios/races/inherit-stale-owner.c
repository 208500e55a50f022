/* The mutex notes its owner when it is found free, but not when it is handed to a waiter. An urgent
   thread that blocks later lends its priority to the wrong thread. The low threads take turns in
   main; a handler plays the high thread's call to lock.

   https://github.com/RIOT-OS/RIOT/issues/21268

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { HIGH_THREAD_LINE = 0 };
enum { LOW = 1, HIGH };
enum { URGENT, FIRST, SECOND, THREADS, NOBODY = THREADS };

/* In the order in which waiters are served. */
static volatile struct {
    unsigned priority;
    bool waiting;
} threads[THREADS] = {{.priority = HIGH}, {.priority = LOW}, {.priority = LOW}};

static volatile struct {
    unsigned owner;
    unsigned owner_priority;
} record;

static volatile unsigned holder = NOBODY; /* Whose call to lock has succeeded. */

static void record_owner(unsigned thread)
{
    record.owner = thread;
    record.owner_priority = threads[thread].priority;
}

static void lock(unsigned thread)
{
    const uint32_t state = pawl_critical_enter();
    if (holder == NOBODY) {
        holder = thread;
        record_owner(thread);
    } else {
        threads[thread].waiting = true;
        if (threads[record.owner].priority < threads[thread].priority) {
            threads[record.owner].priority = threads[thread].priority;
        }
        PAWL_ASSERT(threads[holder].priority >= threads[thread].priority);
    }
    pawl_critical_exit(state);
}

static void unlock(void)
{
    const uint32_t state = pawl_critical_enter();
    threads[record.owner].priority = record.owner_priority;
    unsigned next = 0;
    while (next < THREADS && !threads[next].waiting) {
        next++;
    }
    holder = next;
    if (next != NOBODY) {
        threads[next].waiting = false;
#ifndef BROKEN
        record_owner(next);
#endif
    }
    pawl_critical_exit(state);
}

static void high_thread_locks(void)
{
    lock(URGENT);
}

int main(void)
{
    pawl_irq_attach(HIGH_THREAD_LINE, high_thread_locks, 1);
    pawl_irq_enable(HIGH_THREAD_LINE);
    lock(FIRST);
    lock(SECOND);
    pawl_test_irq(HIGH_THREAD_LINE, 1);
    while (holder != NOBODY) {
        unlock();
    }
    return 0;
}

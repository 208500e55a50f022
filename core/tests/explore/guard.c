/* A mutex joins its holder's guards only when a waiter comes, which may be from another executor
   while the holder adds or removes a guard. The holder must inherit all the same. */
#include "world.h"

enum { CASES = 3 };
enum { DEADLINE, CLEANUP_IN_CALL, SELECT };

static pawl_mutex bus;
static PAWL_SIGNAL(bool) ready;

static void do_nothing(void *unused PAWL_UNUSED)
{
}

static void require_masked(pawl_guard *guard PAWL_UNUSED, bool cancelled PAWL_UNUSED)
{
    PAWL_ASSERT(pawl_port_masked());
}

static bool always(const pawl_guard *guard PAWL_UNUSED, const pawl_call_link *frame PAWL_UNUSED)
{
    return true;
}

static void add_probe(pawl_task *task, pawl_guard *guard)
{
    static const pawl_guard_kind probe = {.release = require_masked, .ends_with = always};
    pawl_port_mask();
    pawl_guard_add(task, guard, &probe);
    pawl_port_unmask();
}

/* The probes are released on either side of the cleanup, which runs unmasked. */
PAWL_ASYNC(tidy, {
    pawl_guard first, last;
    pawl_cleanup cleanup;
})
{
    add_probe(pawl_self, &self->first);
    pawl_defer(&self->cleanup, do_nothing, NULL);
    add_probe(pawl_self, &self->last);
}
PAWL_END

PAWL_TASK(waiter, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&bus));
    pawl_mutex_unlock(&bus);
}
PAWL_END

static void spawn_waiter(void)
{
    pawl_spawn_on(urgent, waiter, 1);
}

static void check_inheritance(const pawl_task *holder)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_waiter *first = bus.waiters.queue.first;
    PAWL_ASSERT(!first || holder->waiter.priority == first->priority);
    pawl_critical_exit(state);
}

PAWL_TASK(holder, {
    pawl_deadline deadline;
    tidy_frame call;
    PAWL_BRANCHES(2) race;
})
{
    PAWL_AWAIT(pawl_mutex_lock(&bus));
    interrupt_at_any_moment(spawn_waiter, 1);
    if (CASE == DEADLINE) {
        pawl_set_deadline(&self->deadline, pawl_now());
    } else if (CASE == CLEANUP_IN_CALL) {
        PAWL_AWAIT(pawl_call(tidy, &self->call));
    } else {
        PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&ready, NULL), pawl_yield()));
    }
    check_inheritance(pawl_self);
    pawl_mutex_unlock(&bus);
}
PAWL_END

int main(void)
{
    start_urgent_executor();
    pawl_spawn(holder, 1);
    pawl_run();
}

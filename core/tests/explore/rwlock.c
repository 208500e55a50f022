/* A writer is alone, every waiter is served, and the earliest holder's priority covers theirs. */
#include "world.h"

enum { CASES = 11 };
enum {
    URGENT_WRITER,    /* inherit-stale-owner, from one reader to the next */
    URGENT_READERS,   /* single-waker-livelock */
    URGENT_TIMES_OUT, /* timeout-after-acquire, timeout-finds-no-owner */
    HANDLER_TRIES,    /* woken-slot-stolen */
    TRIES_COMPETE,
    READER_ABORTED, /* cancel-leaves-select-low */
    WRITER_ABORTED, /* cancelled-grant-not-passed */
    HEAD_ABORTED,   /* cancelled-head-blocks-queue */
    HEAD_TIMES_OUT, /* cancelled-head-blocks-queue */
    ALL_AT_ONCE,
    ALL_AT_ONCE_BEHIND_A_WRITER,
};

static pawl_rwlock table;
static pawl_semaphore visits;
static unsigned readers, writers;

static void go_in(bool writes)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_ASSERT(!writers && !(writes && readers));
    ++*(writes ? &writers : &readers);
    pawl_critical_exit(state);
}

static void go_out(void *writes)
{
    const uint32_t state = pawl_critical_enter();
    --*(*(bool *)writes ? &writers : &readers);
    pawl_critical_exit(state);
}

static void check_inheritance(const pawl_rwlock_hold *hold)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_waiter *head = pawl_turnstile_head(&table.turnstile);
    if (head && table.holds.first == &hold->node) {
        PAWL_ASSERT(hold->task->waiter.priority >= head->priority);
    }
    pawl_critical_exit(state);
}

#define lock_for(user)                                                                             \
    ((user)->writes ? pawl_rwlock_write(&table, &(user)->hold)                                     \
                    : pawl_rwlock_read(&table, &(user)->hold))

PAWL_TASK_POOL(user, 4, {
    bool writes, is_impatient;
    uint32_t visits_awaited; /* It holds on until that many others have been in. */
    pawl_rwlock_hold hold;
    pawl_cleanup leave;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_impatient) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), lock_for(self)));
        if (pawl_timed_out(&self->limit)) {
            return;
        }
    } else {
        PAWL_AWAIT(lock_for(self));
    }
    go_in(self->writes);
    pawl_defer(&self->leave, go_out, &self->writes);
    if (self->visits_awaited) {
        PAWL_AWAIT(pawl_semaphore_acquire(&visits, self->visits_awaited));
    } else if (CASE == HEAD_ABORTED || CASE == HEAD_TIMES_OUT) {
        pawl_semaphore_release(&visits, 1);
    } else {
        PAWL_AWAIT(pawl_yield());
    }
    check_inheritance(&self->hold);
    pawl_cleanup_run(&self->leave);
    pawl_rwlock_unlock(&table, &self->hold);
    PAWL_ASSERT(pawl_self->waiter.priority == pawl_base_priority(&pawl_self->waiter));
}
PAWL_END

static void try_to_visit(bool writes)
{
    pawl_rwlock_hold hold = {0};
    if (writes ? pawl_rwlock_try_write(&table, &hold) : pawl_rwlock_try_read(&table, &hold)) {
        go_in(writes);
        go_out(&writes);
        pawl_rwlock_unlock(&table, &hold);
    }
}

static void handler(void)
{
    if (CASE == HANDLER_TRIES) {
        try_to_visit(pawl_test_choose(2));
    } else if (CASE >= ALL_AT_ONCE) {
        pawl_spawn_on(urgent, user, 1, .writes = pawl_test_choose(2));
    } else if (CASE == URGENT_READERS) {
        pawl_spawn_on(urgent, user, 1);
        pawl_spawn_on(urgent, user, 1);
    } else if (CASE == TRIES_COMPETE) {
        pawl_spawn_on(urgent, user, 1, .writes = true, .visits_awaited = 1);
    } else {
        pawl_spawn_on(urgent, user, 1, .writes = true, .is_impatient = CASE == URGENT_TIMES_OUT);
    }
}

static void set_up(void)
{
    switch (CASE) {
    case URGENT_WRITER:
        pawl_spawn(user, 1);
        pawl_spawn(user, 1);
        break;
    case URGENT_READERS:
    case URGENT_TIMES_OUT:
        pawl_spawn(user, 1, .writes = CASE == URGENT_READERS);
        break;
    case HANDLER_TRIES:
        pawl_spawn(user, 1, .writes = true);
        pawl_spawn(user, 1);
        break;
    case TRIES_COMPETE:
        break;
    case READER_ABORTED:
    case WRITER_ABORTED:
        pawl_spawn(user, 1, .writes = CASE == READER_ABORTED);
        pawl_spawn_into(&victim, user, 1, .writes = CASE == WRITER_ABORTED);
        pawl_spawn(user, 1, .writes = CASE == READER_ABORTED);
        break;
    default:
        pawl_spawn(user, 1, .visits_awaited = 2);
        pawl_spawn_into(&victim, user, 1, .writes = true, .is_impatient = CASE == HEAD_TIMES_OUT);
        pawl_spawn(user, 1);
        pawl_spawn(user, 1);
    }
    if (CASE <= TRIES_COMPETE) {
        interrupt_at_any_moment(handler, 1);
    } else if (CASE != HEAD_TIMES_OUT) {
        abort_at_any_moment();
    }
    if (CASE == TRIES_COMPETE) {
        try_to_visit(false);
        pawl_semaphore_release(&visits, 1);
    }
}

/* A handler, an urgent task, a timeout and an abort, each at any moment. */
static void set_up_all_at_once(void)
{
    victim.executor = pawl_test_choose(2) ? &urgent : NULL;
    pawl_spawn(user, 1, .writes = CASE == ALL_AT_ONCE_BEHIND_A_WRITER);
    pawl_spawn_into(&victim, user, 1, .writes = true, .is_impatient = true);
    pawl_spawn(user, 1);
    interrupt_at_any_moment(handler, 1);
    abort_at_any_moment();
}

int main(void)
{
    run_case(CASE >= ALL_AT_ONCE ? set_up_all_at_once : set_up);
    PAWL_ASSERT(!table.holds.first && !table.borrower && !readers && !writers);
}

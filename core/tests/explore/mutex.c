/* One holder at a time, every waiter is served, and the holder's priority covers its waiters'.
   Guards against timeout-after-acquire, single-waker-livelock, mutex-barging,
   inherit-dropped-early, inherit-stale-owner, timeout-finds-no-owner
   and cancel-leaves-select-low. */
#include "world.h"

enum { CASES = 8 };
enum {
    URGENT_WAITERS,
    URGENT_TIMES_OUT,
    HOLDER_ABORTED,
    WAITER_ABORTED,
    HANDLER_TRIES,
    TWO_HELD,
    TIMED_HOLDER,
    HANDLER_KEEPS
};

static pawl_mutex bus, other;
static volatile bool selected;

static void select_chip(void)
{
    PAWL_ASSERT(!selected);
    selected = true;
}

static void deselect_chip(void *unused PAWL_UNUSED)
{
    PAWL_ASSERT(selected);
    selected = false;
}

static void check_inheritance(const pawl_task *holder, unsigned own_priority)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_waiter *first = bus.waiters.queue.first;
    PAWL_ASSERT(bus.holder == holder);
    PAWL_ASSERT(holder->waiter.priority >= (first ? first->priority : own_priority));
    pawl_critical_exit(state);
}

PAWL_TASK_POOL(user, 3, {
    bool is_impatient, holds_two;
    pawl_cleanup deselect;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_impatient) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), pawl_mutex_lock(&bus)));
        if (pawl_timed_out(&self->limit)) {
            return;
        }
    } else {
        PAWL_AWAIT(pawl_mutex_lock(&bus));
    }
    select_chip();
    pawl_defer(&self->deselect, deselect_chip, NULL);
    if (self->holds_two) {
        PAWL_AWAIT(pawl_mutex_lock(&other));
        pawl_mutex_unlock(&other);
    }
    PAWL_AWAIT(pawl_yield());
    check_inheritance(pawl_self, pawl_self->waiter.own_priority);
    pawl_cleanup_run(&self->deselect);
    pawl_mutex_unlock(&bus);
    PAWL_ASSERT(pawl_self->waiter.priority == pawl_base_priority(&pawl_self->waiter));
}
PAWL_END

static void handler(void)
{
    if (CASE != HANDLER_TRIES) {
        pawl_spawn_on(urgent, user, 1, .is_impatient = CASE == URGENT_TIMES_OUT);
    } else if (pawl_mutex_try_lock(&bus)) {
        select_chip();
        deselect_chip(NULL);
        pawl_mutex_unlock(&bus);
    }
    if (CASE == URGENT_WAITERS) {
        pawl_spawn_on(urgent, user, 2);
    }
}

static void take_for_good(void)
{
    if (pawl_mutex_try_lock(&bus)) {
        select_chip();
    }
}

int main(void)
{
    if (CASE == HANDLER_KEEPS) {
        interrupt_at_any_moment(take_for_good, 1);
        take_for_good();
        PAWL_ASSERT(selected);
        return 0;
    }
    start_urgent_executor();
    pawl_handle *first = CASE == HOLDER_ABORTED ? &victim : NULL;
    if (first) {
        pawl_spawn_into(first, user, 1);
    } else {
        pawl_spawn(user, 1, .holds_two = CASE == TWO_HELD, .is_impatient = CASE == TIMED_HOLDER);
    }
    if (CASE == WAITER_ABORTED) {
        pawl_spawn_into(&victim, user, 1);
    }
    if (CASE == HOLDER_ABORTED || CASE == WAITER_ABORTED) {
        pawl_spawn(user, 1);
        abort_at_any_moment();
    } else {
        interrupt_at_any_moment(handler, 1);
    }
    if (CASE == HANDLER_TRIES && pawl_mutex_try_lock(&bus)) {
        select_chip();
        deselect_chip(NULL);
        pawl_mutex_unlock(&bus);
    }
    pawl_run();
    pawl_critical_enter();
    PAWL_ASSERT(!selected && pawl_mutex_try_lock(&bus));
}

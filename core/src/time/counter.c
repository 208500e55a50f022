#include "counter.h"

#include "../sched/ready.h"
#include <pawl/detail/shared_timer_edits.h>

#include <pawl/driver/extend.h>

enum { BITS_MIN = 8, BITS_MAX = 32 };

pawl_counter *pawl_counters;

uint64_t pawl_counter_read(pawl_counter *counter)
{
    const uint32_t count = counter->driver->read(counter) - counter->offset;
    counter->ticks = pawl_extend(counter->ticks, count, counter->bits);
    return counter->ticks;
}

/* ---- The hardware ---- */

static void note_compare(pawl_counter *counter, uint64_t compare)
{
    counter->is_raised |= counter->compare <= counter->ticks || compare <= counter->ticks;
    counter->compare = compare;
}

/* The compare is set early by the overhead. Only the count makes a timer due, so an interrupt that
   is quicker than ever before costs another, and wakes nobody early. An old reading
   will do, since a compare that has passed is caught afterwards. */
static void arm(pawl_counter *counter, uint64_t deadline)
{
    const uint64_t now = counter->ticks;
    const bool has_room = deadline > now && deadline - now > counter->overhead;
    const uint64_t compare =
        pawl_narrow(now, has_room ? deadline - counter->overhead : deadline, counter->bits);
    counter->deadline = deadline;
    counter->driver->compare(counter,
                             ((uint32_t)compare + counter->offset) & pawl_count_max(counter->bits));
    if (pawl_counter_read(counter) >= compare) {
        counter->driver->pend(counter);
    }
    note_compare(counter, compare);
}

static void calibrate(pawl_counter *counter, uint64_t now)
{
    if (counter->is_raised || now < counter->compare) {
        return;
    }
    const uint32_t taken = (uint32_t)(now - counter->compare);
    if (!counter->is_calibrated || taken < counter->overhead) {
        counter->overhead = taken;
        counter->is_calibrated = true;
    }
}

static void start(pawl_counter *counter)
{
    if (counter->driver->run) {
        counter->driver->run(counter, true);
    }
    counter->is_running = true;
    counter->offset = counter->driver->read(counter) - (uint32_t)counter->ticks;
    arm(counter, PAWL_NEVER_TICKS);
}

static void stop(pawl_counter *counter)
{
    pawl_counter_read(counter);
    note_compare(counter, PAWL_NEVER_TICKS);
    counter->deadline = PAWL_NEVER_TICKS;
    counter->is_running = false;
    counter->driver->run(counter, false);
}

void pawl_counter_acquire(pawl_counter *counter)
{
    counter->users++;
    if (!counter->is_running) {
        start(counter);
    }
}

void pawl_counter_release(pawl_counter *counter, uint32_t state)
{
    pawl_shared_timers_settle(&counter->timers, state);
    const pawl_waiter *first = pawl_shared_timers_first(&counter->timers);
    const uint64_t deadline = first ? first->deadline_us : PAWL_NEVER_TICKS;
    if (!--counter->users && !first && counter->driver->run) {
        stop(counter);
    } else if (deadline != counter->deadline || counter->compare == PAWL_NEVER_TICKS) {
        arm(counter, deadline);
    }
}

unsigned pawl_idle_depth(void)
{
    unsigned depth = PAWL_ANY_DEPTH;
    for (const pawl_counter *each = pawl_counters; each; each = each->next) {
        depth = each->is_running && each->depth < depth ? each->depth : depth;
    }
    return depth;
}

bool pawl_counters_are_awaited(void)
{
    const pawl_counter *each = pawl_counters;
    while (each && (each->is_soft || each->deadline == PAWL_NEVER_TICKS)) {
        each = each->next;
    }
    return each != NULL;
}

/* ---- Timers ---- */

/* In each gap, somebody may have set a callback again. */
bool pawl_counter_unset(pawl_counter *counter, pawl_waiter *timer, uint32_t state)
{
    bool was_set = false;
    pawl_shared_timers_settle(&counter->timers, state);
    while (timer->is_asleep) {
        was_set = true;
        timer->is_asleep = false;
        pawl_shared_timers_remove(&counter->timers, timer);
        pawl_shared_timers_settle(&counter->timers, state);
    }
    return was_set;
}

void pawl_counter_set(pawl_counter *counter, pawl_waiter *timer, uint64_t deadline, uint32_t state)
{
    pawl_counter_unset(counter, timer, state);
    timer->is_asleep = true;
    timer->mode = false;
    pawl_shared_timers_insert(&counter->timers, timer, deadline);
}

static void expire(pawl_waiter *timer, uint32_t state)
{
    timer->is_asleep = false;
    if (timer->executor) {
        pawl_task_schedule((pawl_task *)timer);
        return;
    }
    pawl_clock_callback *callback =
        (pawl_clock_callback *)((char *)timer - offsetof(pawl_clock_callback, timer));
    pawl_critical_exit(state);
    callback->function(callback);
    pawl_critical_enter();
}

static pawl_waiter *take_due(pawl_counter *counter, uint64_t now, uint32_t state)
{
    pawl_shared_timers_settle(&counter->timers, state);
    pawl_waiter *first = pawl_shared_timers_first(&counter->timers);
    if (!first || first->deadline_us > now) {
        return NULL;
    }
    pawl_shared_timers_remove_first(&counter->timers);
    return first;
}

void pawl_counter_interrupt(pawl_counter *counter)
{
    const uint32_t state = pawl_critical_enter();
    if (counter->is_running) {
        const uint64_t now = pawl_counter_read(counter);
        calibrate(counter, now);
        counter->compare = PAWL_NEVER_TICKS;
        counter->is_raised = false;
        pawl_counter_acquire(counter);
        pawl_critical_gap(state);
        for (pawl_waiter *timer; (timer = take_due(counter, now, state));) {
            expire(timer, state);
        }
        pawl_counter_release(counter, state);
    }
    pawl_critical_exit(state);
}

/* A waiter has no room to name its counter, so each that runs is searched. */
static void cancel_sleep(pawl_waiter *waiter)
{
    const uint32_t state = pawl_critical_enter();
    for (pawl_counter *each = pawl_counters; each; each = each->next) {
        if (each->is_running) {
            pawl_counter_acquire(each);
            pawl_shared_timers_settle(&each->timers, state);
            pawl_shared_timers_remove(&each->timers, waiter);
            pawl_counter_release(each, state);
        }
    }
    if (!waiter->is_asleep) { /* It came due in a gap. */
        pawl_queue_remove(&waiter->executor->ready, waiter);
    }
    pawl_critical_exit(state);
}

pawl_clock pawl_counter_attach(pawl_counter *counter)
{
    const pawl_counter_driver *driver = counter->driver;
    PAWL_REQUIRE(driver && driver->read && driver->compare && driver->pend,
                 "a counter needs a driver that can read, compare and pend");
    PAWL_REQUIRE(counter->bits >= BITS_MIN && counter->bits <= BITS_MAX,
                 "a counter has from 8 to 32 bits");
    PAWL_REQUIRE(counter->hertz, "a counter needs a frequency");
    pawl_require_lasting(counter);

    const uint32_t state = pawl_critical_enter();
    for (const pawl_counter *other = pawl_counters; PAWL_CHECKED && other; other = other->next) {
        PAWL_REQUIRE(other != counter, "this counter is already attached");
    }
    counter->compare = counter->deadline = PAWL_NEVER_TICKS;
    counter->next = pawl_counters;
    pawl_counters = counter;
    pawl_counters_cancel = cancel_sleep;
    if (!driver->run) {
        start(counter);
    }
    pawl_critical_exit(state);
    return (pawl_clock){counter, counter->hertz, 1};
}

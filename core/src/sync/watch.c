#include "handoff.h"

#include <pawl/watch.h>

pawl_status pawl_observer_park(pawl_observer *observer, pawl_waker *waker, pawl_waiter *waiter,
                               void *destination)
{
    observer->waiter = waiter;
    observer->destination = destination;
    waiter->destination = observer;
    return pawl_waker_park(waker, waiter);
}

/* A second wait cannot tell whether the first was cancelled, so it shows only here. */
pawl_observer *pawl_observer_of(const pawl_waiter *waiter)
{
    pawl_observer *observer = waiter->destination;
    PAWL_REQUIRE_AT(observer->waiter == waiter,
                    "an observer or a subscriber is in two waits at once", pawl_await_of(waiter),
                    NULL);
    return observer;
}

/* Returns the number of changes since the observer's last look. */
static uint64_t look(const pawl_watch *watch, pawl_observer *observer, void *destination)
{
    const uint64_t unseen = watch->changes - observer->seen;
    if (unseen) {
        observer->seen = watch->changes;
        pawl_copy_element(destination, watch->value, watch->size);
    }
    return unseen;
}

static bool show(const pawl_watch *watch, pawl_observer *observer, pawl_waiter *waiter,
                 void *destination)
{
    const uint64_t unseen = look(watch, observer, destination);
    waiter->amount = pawl_saturated_amount(unseen - 1);
    return unseen != 0;
}

PAWL_INLINE bool serve(pawl_waker *observers, pawl_waiter *waiter)
{
    pawl_observer *observer = pawl_observer_of(waiter);
    return show((pawl_watch *)observers, observer, waiter, observer->destination);
}

static void bind(pawl_observer *observer, pawl_watch *watch, const pawl_site *site)
{
    PAWL_REQUIRE_AT(!observer->subject || observer->subject == watch,
                    "this observer belongs to another watch, or did not start as zero", site, NULL);
    observer->subject = watch;
}

void pawl_watch_put(pawl_watch *watch, size_t offset, size_t size, const void *source)
{
    void *value = (char *)watch + offset;
    const uint32_t state = pawl_critical_enter();
    pawl_copy_element(value, source, size);
    watch->value = value;
    watch->size = size;
    watch->changes++;
    pawl_waker_wake_masked(&watch->observers, serve, state);
    pawl_critical_exit(state);
}

bool pawl_watch_look(pawl_watch *watch, pawl_observer *observer, void *destination,
                     const pawl_site *site)
{
    bind(observer, watch, site);
    const uint32_t state = pawl_critical_enter();
    const bool has_changed = look(watch, observer, destination) != 0;
    pawl_critical_exit(state);
    return has_changed;
}

pawl_status pawl_watch_changed_start(pawl_waiter *waiter, pawl_watch *watch,
                                     pawl_observer *observer, void *destination,
                                     const pawl_site *site)
{
    pawl_require_lasting(observer);
    pawl_require_lasting(destination);
    bind(observer, watch, site);
    pawl_wait_begin(waiter);
    return show(watch, observer, waiter, destination)
               ? PAWL_DONE
               : pawl_observer_park(observer, &watch->observers, waiter, destination);
}

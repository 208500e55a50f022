/* A watch holds the latest value of something, and any number of observers see each change once.

       static PAWL_WATCH(uint16_t) battery_mv;

       pawl_watch_set(&battery_mv, 3700);

       PAWL_AWAIT(pawl_watch_changed(&battery_mv, &self->observer, &self->millivolts));

   Zero is a watch with no value yet. An observer that falls behind skips to the latest value, and
   holds nobody back. Handlers may call all but the awaitable. A cancelled wait has seen nothing, so
   the observer's next wait sees the change. */
#pragma once

#include <pawl/driver/element.h>
#include <pawl/waker.h>

PAWL_BEGIN_DECLS

#define PAWL_WATCH(type)                                                                           \
    struct {                                                                                       \
        pawl_watch watch;                                                                          \
        __typeof__(type) value;                                                                    \
    }

/* How far one reader has come. It belongs to that reader, usually in its frame, and needs no
   setting up or ending: zero has seen nothing. It is for one watch, and one wait at a time. */
typedef struct {
    uint64_t seen;             /* In 64 bits, no count of changes comes round again. */
    void *subject;             /* Its watch or its topic. */
    const pawl_waiter *waiter; /* That of its latest wait. */
    void *destination;
} pawl_observer;

/* Replaces the value, and gives it to all who wait. Setting an equal value is a change too. */
#define pawl_watch_set(watch_, value_)                                                             \
    pawl_watch_put(PAWL_HEAD(pawl_watch, watch_, watch), offsetof(__typeof__(*(watch_)), value),   \
                   sizeof(watch_)->value, PAWL_ELEMENT_COPY((watch_)->value, value_))

/* Awaitable: waits for a value that the observer has not seen, and copies it to `destination`
   unless that is NULL. pawl_outcome is then the number of values skipped, up to 65535. */
#define pawl_watch_changed(watch_, observer, destination)                                          \
    pawl_watch_changed_start(PAWL_WAITER, &(watch_)->watch, PAWL_EXACTLY(pawl_observer, observer), \
                             PAWL_ELEMENT_DESTINATION((watch_)->value, destination),               \
                             PAWL_CALLER(#watch_))

/* Likewise, or returns false if there is no such value. */
#define pawl_watch_try_changed(watch_, observer, destination)                                      \
    pawl_watch_look(&(watch_)->watch, PAWL_EXACTLY(pawl_observer, observer),                       \
                    PAWL_ELEMENT_DESTINATION((watch_)->value, destination), PAWL_CALLER(#watch_))

/* Copies the latest value, seen or not; or returns false if there has been none. */
#define pawl_watch_try_get(watch_, destination)                                                    \
    pawl_watch_try_changed(watch_, PAWL_TEMPORARY(pawl_observer), destination)

/* ---- The untyped watch behind the macros ---- */

typedef struct {
    pawl_waker observers;
    uint64_t changes;
    const void *value; /* These two are known from the first change on. */
    size_t size;
} pawl_watch;

void pawl_watch_put(pawl_watch *watch, size_t offset, size_t size, const void *source);
bool pawl_watch_look(pawl_watch *watch, pawl_observer *observer, void *destination,
                     const pawl_site *site);
pawl_status pawl_watch_changed_start(pawl_waiter *waiter, pawl_watch *watch,
                                     pawl_observer *observer, void *destination,
                                     const pawl_site *site);

/* ---- For primitives whose readers are observers. Call these masked. ---- */

pawl_status pawl_observer_park(pawl_observer *observer, pawl_waker *waker, pawl_waiter *waiter,
                               void *destination);
pawl_observer *pawl_observer_of(const pawl_waiter *waiter);

static inline uint16_t pawl_saturated_amount(uint64_t count)
{
    return count < UINT16_MAX ? (uint16_t)count : UINT16_MAX;
}

PAWL_END_DECLS

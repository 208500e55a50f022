/* Each observer sees whole values, in order and at most once, is told how many it skipped, and
   comes to see the last. Guards against check-then-register, single-waker-livelock and
   timeout-after-acquire. */
#include "ledger.h"

enum { CASES = 6 };
enum { HANDLER_SETS, HANDLER_LOOKS, OBSERVER_TRIES, URGENT_OBSERVERS, TIMES_OUT, ABORTED };

enum { CHANGES = 2 };

typedef struct {
    uint32_t number, inverse;
} sample;

static PAWL_WATCH(sample) latest;

/* An onlooker's progress lasts beyond a timeout or an abort, for the task that takes over. */
typedef struct {
    pawl_observer observer;
    sample seen;
    uint32_t accounted;
} progress;

static progress first, second;

static void set(uint32_t number)
{
    pawl_watch_set(&latest, ((sample){number, ~number}));
}

static void change_from_handler(void)
{
    static uint32_t changes;
    set(++changes);
}

static void look_from_handler(void)
{
    sample seen;
    PAWL_ASSERT(!pawl_watch_try_get(&latest, &seen) || seen.inverse == ~seen.number);
}

PAWL_TASK(setter, { uint32_t number; })
{
    while (self->number < CHANGES) {
        set(++self->number);
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

PAWL_TASK_POOL(onlooker, 3, {
    progress *own;
    bool is_successor;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_successor) {
        PAWL_AWAIT(pawl_join(&victim));
    }
    if (CASE == OBSERVER_TRIES &&
        pawl_watch_try_changed(&latest, &self->own->observer, &self->own->seen)) {
        self->own->accounted = self->own->seen.number;
        PAWL_ASSERT(self->own->seen.inverse == ~self->own->accounted);
    }
    while (self->own->accounted < CHANGES) {
        AWAIT_OR_RETURN(CASE == TIMES_OUT && self->own == &first && !self->is_successor,
                        pawl_watch_changed(&latest, &self->own->observer, &self->own->seen));
        self->own->accounted += 1 + pawl_outcome();
        PAWL_ASSERT(self->own->seen.number == self->own->accounted);
        PAWL_ASSERT(self->own->seen.inverse == ~self->own->accounted);
    }
}
PAWL_END

int main(void)
{
    start_urgent_executor();
    victim.executor = CASE == URGENT_OBSERVERS ? &urgent : NULL;
    pawl_spawn_into(&victim, onlooker, 1, .own = &first);
    if (CASE == URGENT_OBSERVERS) {
        pawl_spawn_on(urgent, onlooker, 1, .own = &second);
    } else if (CASE != OBSERVER_TRIES) {
        pawl_spawn(onlooker, 1, .own = &second);
    }
    if (CASE >= TIMES_OUT) {
        pawl_spawn(onlooker, 1, .own = &first, .is_successor = true);
    }
    if (CASE == HANDLER_LOOKS || CASE == URGENT_OBSERVERS) {
        pawl_spawn(setter, 1);
        interrupt_at_any_moment(look_from_handler, 1);
    } else {
        interrupt_at_any_moment(change_from_handler, CHANGES);
    }
    if (CASE == ABORTED) {
        abort_at_any_moment();
    }
    pawl_run();
    PAWL_ASSERT(!pawl_watch_try_changed(&latest, &first.observer, NULL));
}

/* Values arrive whole and in order, none twice, and the last is never lost. */
#include "world.h"

enum { CASES = 5 };
enum { HANDLER_SETS, URGENT_WAITER, TIMEOUTS, WAITER_ABORTED, HANDLER_TAKES };

typedef struct {
    uint32_t number, check;
} reading;

enum { LAST = 2 };

static PAWL_SIGNAL(reading) latest;
static volatile uint32_t newest_set, newest_taken;

static void take(reading value)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_ASSERT(value.check == ~value.number && value.number != newest_taken);
    newest_taken = value.number > newest_taken ? value.number : newest_taken;
    pawl_critical_exit(state);
}

static void set_next(void)
{
    const uint32_t number = ++newest_set;
    pawl_signal_set(&latest, ((reading){number, ~number}));
}

static void try_take(void)
{
    reading value;
    if (pawl_signal_try_take(&latest, &value)) {
        take(value);
    }
}

PAWL_TASK(waiter, {
    reading value;
    PAWL_BRANCHES(2) limit;
})
{
    if (CASE == TIMEOUTS) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), pawl_signal_wait(&latest, &self->value)));
        if (!pawl_timed_out(&self->limit)) {
            take(self->value);
        }
    } else {
        try_take();
    }
    while (newest_taken != LAST) {
        PAWL_AWAIT(pawl_signal_wait(&latest, &self->value));
        take(self->value);
    }
}
PAWL_END

PAWL_TASK(setter, {})
{
    while (newest_set != LAST) {
        set_next();
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

int main(void)
{
    start_urgent_executor();
    victim.executor = CASE == URGENT_WAITER ? &urgent : NULL;
    if (CASE != HANDLER_TAKES) {
        pawl_spawn_into(&victim, waiter, 1);
    }
    if (CASE == WAITER_ABORTED) {
        pawl_spawn(setter, 1);
        abort_at_any_moment();
    } else if (CASE == HANDLER_TAKES) {
        pawl_spawn(setter, 1);
        interrupt_at_any_moment(try_take, 1);
    } else {
        interrupt_at_any_moment(set_next, LAST);
    }
    pawl_run();
    try_take();
    PAWL_ASSERT(newest_taken == LAST);
}

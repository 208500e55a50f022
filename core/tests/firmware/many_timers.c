/* The timer queue has no capacity: hundreds of random deadlines, many equal, come in order. */
#include "support.h"

enum { SLEEPERS = 300, DISTINCT_DEADLINES = 100 };

static unsigned woken;
static pawl_instant last_deadline;
static unsigned last_number;

PAWL_TASK_POOL(sleeper, SLEEPERS, {
    unsigned number;
    pawl_instant deadline;
})
{
    PAWL_AWAIT(pawl_sleep_until(self->deadline));
    PAWL_ASSERT(on_time(self->deadline));
    PAWL_ASSERT(self->deadline.us > last_deadline.us ||
                (self->deadline.us == last_deadline.us && self->number > last_number));
    last_deadline = self->deadline;
    last_number = self->number;
    woken++;
}
PAWL_END

int main(void)
{
    /* Far enough ahead for all to be asleep by then. */
    const pawl_instant start = in_ms(100);
    for (unsigned number = 0; number < SLEEPERS; number++) {
        pawl_spawn(sleeper, 1, .number = number,
                   .deadline = pawl_after(start, pawl_ms(pawl_test_choose(DISTINCT_DEADLINES))));
    }
    pawl_run();
    PAWL_ASSERT(woken == SLEEPERS);
}

/* Each of TASKS tasks wakes every 1000 + 37 i microseconds, and the last wake must be
   exactly on time. An operation is one expiry. */
#include <pawl/pawl.h>

#include <stdlib.h>

static uint32_t expiries;

PAWL_TASK_POOL(periodic, TASKS, { pawl_ticker ticker; })
{
    do {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
    } while (++expiries < OPERATIONS);
    exit(pawl_now().us != self->ticker.last.us);
}
PAWL_END

int main(void)
{
    for (unsigned i = 0; i < TASKS; i++) {
        pawl_spawn(periodic, 1, .ticker = pawl_ticker_every(pawl_us(1000 + 37 * i)));
    }
    pawl_run();
    return 1;
}

/* A watchdog that is fed in time stays quiet, through sleeps and through work. */
#include "support.h"

PAWL_TASK(feeder, {
    pawl_watchdog *watchdog;
    unsigned meals;
})
{
    for (self->meals = 0; self->meals < 5; self->meals++) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(9)));
        pawl_watchdog_feed(self->watchdog);
        pawl_work(pawl_ms(9));
        pawl_watchdog_feed(self->watchdog);
    }
}
PAWL_END

int main(void)
{
    const pawl_instant end = in_ms(90);
    pawl_spawn(feeder, 1, .watchdog = pawl_watchdog_start(pawl_ms(10)));
    pawl_run();
    PAWL_ASSERT(on_time(end) && !pawl_watchdog_caused_reset());
}

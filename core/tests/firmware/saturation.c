/* A sleep too long for the clock lasts for ever. It does not wrap round, or hold up others. */
#include "support.h"

#include <stdlib.h>

PAWL_TASK_POOL(dreamer, 4, { pawl_duration length; })
{
    PAWL_AWAIT(pawl_sleep(self->length));
    PAWL_ASSERT(!"it woke");
}
PAWL_END

PAWL_TASK(judge, { pawl_instant deadline; })
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    pawl_spawn(dreamer, 2, .length = pawl_us(PAWL_NEVER_US));
    pawl_spawn(dreamer, 2, .length = pawl_us(PAWL_NEVER_US - 500));
    pawl_spawn(dreamer, 2, .length = pawl_hours(UINT64_C(1) << 54));
    pawl_spawn(dreamer, 2, .length = pawl_us((UINT64_C(1) << 32) + 1));
    self->deadline = in_ms(20);
    PAWL_AWAIT(pawl_sleep_until(self->deadline));
    PAWL_ASSERT(on_time(self->deadline));
    exit(0);
}
PAWL_END

int main(void)
{
    pawl_spawn(judge, 1);
    pawl_run();
    return 1;
}

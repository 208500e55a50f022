/* A pool holds so many live tasks, and answers "busy" beyond that. */
#include "support.h"

PAWL_TASK_POOL(worker, 3, {
    char mark;
    unsigned sleep_ms;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(self->sleep_ms)));
    note(self->mark);
}
PAWL_END

PAWL_TASK(refiller, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(15)));
    PAWL_ASSERT(pawl_try_spawn(worker, 1, .mark = 'd'));
    PAWL_ASSERT(!pawl_try_spawn(worker, 1, .mark = 'x'));
    PAWL_ASSERT(!pawl_try_spawn(refiller, 1)); /* A running task holds its slot. */
}
PAWL_END

int main(void)
{
    for (unsigned round = 0; round < 3; round++) {
        PAWL_ASSERT(pawl_try_spawn(worker, 1, .mark = 'a', .sleep_ms = 30));
        PAWL_ASSERT(pawl_try_spawn(worker, 1, .mark = 'b', .sleep_ms = 10));
        PAWL_ASSERT(pawl_try_spawn(worker, 1, .mark = 'c', .sleep_ms = 20));

        unsigned evaluated = 0;
        PAWL_ASSERT(!pawl_try_spawn(worker, 1, .mark = 'x', .sleep_ms = ++evaluated));
        PAWL_ASSERT(evaluated == 0);

        pawl_spawn(refiller, 1);
        pawl_run();
        PAWL_ASSERT(noted("bdca"));
    }
}

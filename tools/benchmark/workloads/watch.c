/* A task changes a watch and yields, and two observers see each change. An operation is a change,
   seen by both. */
#include <pawl/pawl.h>

enum { OBSERVERS = 2 };

static PAWL_WATCH(uint32_t) level;
static uint32_t seen;

PAWL_TASK(setter, { uint32_t value; })
{
    while (self->value < OPERATIONS) {
        pawl_watch_set(&level, ++self->value);
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

PAWL_TASK_POOL(onlooker, OBSERVERS, {
    pawl_observer observer;
    uint32_t value;
})
{
    while (self->value < OPERATIONS) {
        PAWL_AWAIT(pawl_watch_changed(&level, &self->observer, &self->value));
        seen++;
    }
}
PAWL_END

int main(void)
{
    for (unsigned i = 0; i < OBSERVERS; i++) {
        pawl_spawn(onlooker, 1);
    }
    pawl_spawn(setter, 1);
    pawl_run();
    return seen != OBSERVERS * OPERATIONS;
}

/* The order in which a watch wakes its observers, and what may happen in between. */
#include "support.h"

static PAWL_WATCH(char) letter;

PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_TASK_POOL(onlooker, 3, {
    pawl_observer observer;
    char name, letter;
    bool answers;
})
{
    pawl_watch_try_changed(&letter, &self->observer, NULL);
    while (self->letter != 'z') {
        PAWL_AWAIT(pawl_watch_changed(&letter, &self->observer, &self->letter));
        note(self->name);
        note(self->letter);
        note('0' + (int)pawl_outcome());
        if (self->answers && self->letter == 'y') {
            pawl_watch_set(&letter, 'z');
        }
    }
}
PAWL_END

/* ring-counter-wrap: no number of changes looks like none. */
PAWL_TASK(sleeper, { pawl_observer observer; })
{
    pawl_watch_try_changed(&letter, &self->observer, NULL);
    letter.watch.changes += UINT32_MAX;
    pawl_watch_set(&letter, 'w');
    PAWL_AWAIT(pawl_watch_changed(&letter, &self->observer, NULL));
    PAWL_ASSERT(pawl_outcome() == UINT16_MAX);
}
PAWL_END

int main(void)
{
    PAWL_ASSERT(!pawl_watch_try_get(&letter, NULL));
    pawl_executor_start(urgent, 0, 1);
    pawl_spawn_on(urgent, onlooker, 1, .name = 'B');
    pawl_spawn_on(urgent, onlooker, 1, .name = 'C');
    pawl_spawn_on(urgent, onlooker, 2, .name = 'A', .answers = true);

    /* Each waits again before the next is woken, and yet sees the change only once. */
    pawl_watch_set(&letter, 'x');
    PAWL_ASSERT(noted("Ax0Bx0Cx0"));

    /* The first changes it again before the rest have been served. */
    pawl_watch_set(&letter, 'y');
    PAWL_ASSERT(noted("Ay0Az0Bz1Cz1"));

    pawl_spawn(sleeper, 1);
    pawl_run();
}

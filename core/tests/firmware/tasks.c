/* A task's life: it starts under pawl_run, ends, and can be spawned again. */
#include "support.h"

PAWL_TASK(plain, {})
{
    note('p');
}
PAWL_END

PAWL_TASK(quitter, { bool early; })
{
    note('a');
    PAWL_AWAIT(pawl_yield());
    if (self->early) {
        return;
    }
    note('b');
}
PAWL_END

PAWL_TASK(parent, {})
{
    pawl_spawn(plain, PAWL_PRIORITY_MAX);
    note('P');
}
PAWL_END

int main(void)
{
    pawl_run(); /* With no task it returns at once. */

    pawl_spawn(plain, 0);
    PAWL_ASSERT(noted(""));
    pawl_run();
    PAWL_ASSERT(noted("p"));

    pawl_spawn(quitter, 0, .early = true);
    pawl_run();
    PAWL_ASSERT(noted("a"));

    /* A second life starts from the top, not from the last await. */
    pawl_spawn(quitter, 0, .early = false);
    pawl_run();
    PAWL_ASSERT(noted("ab"));

    /* A more urgent child neither preempts its parent nor ends with it. */
    pawl_spawn(parent, 0);
    pawl_run();
    PAWL_ASSERT(noted("Pp"));
}

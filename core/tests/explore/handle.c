/* An abort at any moment runs each cleanup once, frees the slot, and tells every joiner. */
#include "world.h"

enum { CASES = 4 };
enum { ON_MAIN, ON_URGENT, BY_TWO, RESPAWNED };

static volatile int pending_cleanups;

static void clean_up(void *unused PAWL_UNUSED)
{
    pending_cleanups--;
}

PAWL_ASYNC(inner, { pawl_cleanup cleanup; })
{
    pending_cleanups++;
    pawl_defer(&self->cleanup, clean_up, NULL);
    PAWL_AWAIT(pawl_yield());
}
PAWL_END

PAWL_TASK(worker, {
    pawl_cleanup cleanup, dismissed;
    pawl_deadline deadline;
    inner_frame call;
})
{
    pending_cleanups++;
    pawl_defer(&self->cleanup, clean_up, NULL);
    pawl_defer(&self->dismissed, clean_up, NULL);
    pawl_cleanup_dismiss(&self->dismissed);
    if (CASE == ON_MAIN) {
        pawl_set_deadline(&self->deadline, pawl_now());
    }
    PAWL_AWAIT(pawl_call(inner, &self->call));
}
PAWL_END

PAWL_TASK_POOL(joiner, 2, { bool respawns; })
{
    if (CASE == BY_TWO) {
        abort_victim();
    }
    PAWL_AWAIT(pawl_join(&victim));
    PAWL_ASSERT(pawl_outcome() != PAWL_ALIVE);
    if (self->respawns) {
        PAWL_ASSERT(!pending_cleanups);
        pawl_spawn_into(&victim, worker, 1);
    }
}
PAWL_END

int main(void)
{
    start_urgent_executor();
    victim.executor = CASE == ON_URGENT ? &urgent : NULL;
    abort_at_any_moment();
    pawl_spawn_into(&victim, worker, 1);
    pawl_spawn(joiner, 1);
    if (CASE == RESPAWNED) {
        pawl_spawn_on(urgent, joiner, 1, .respawns = true);
    }
    pawl_run();
    PAWL_ASSERT(!pending_cleanups && pawl_fate_of(&victim) != PAWL_ALIVE);
}

/* One task holds SIZE mutexes, each of which another task waits for, and unlocks them in a
   scattered order. */
#include <pawl/pawl.h>

enum { STRIDE = 7919 }; /* A prime, so that it reaches each. */

static pawl_mutex mutexes[SIZE];
static unsigned served;

PAWL_TASK_POOL(claimant, SIZE, { pawl_mutex *wanted; })
{
    PAWL_AWAIT(pawl_mutex_lock(self->wanted));
    served++;
    pawl_mutex_unlock(self->wanted);
}
PAWL_END

PAWL_TASK(hoarder, { unsigned held; })
{
    for (; self->held < SIZE; self->held++) {
        PAWL_AWAIT(pawl_mutex_lock(&mutexes[self->held]));
        pawl_spawn(claimant, 2 + self->held % 8, .wanted = &mutexes[self->held]);
    }
    PAWL_AWAIT(pawl_sleep(pawl_seconds(1)));
    for (unsigned i = 0; i < SIZE; i++) {
        pawl_mutex_unlock(&mutexes[i * STRIDE % SIZE]);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(hoarder, 1);
    pawl_run();
    return served != SIZE;
}

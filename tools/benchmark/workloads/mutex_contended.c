/* Each of TASKS tasks locks a mutex, yields, adds one, unlocks and yields. An
   operation is a lock and its unlock. */
#include <pawl/pawl.h>

static pawl_mutex mutex;
static uint32_t total;

PAWL_TASK_POOL(counter, TASKS, { uint32_t rounds; })
{
    for (; self->rounds < OPERATIONS / TASKS; self->rounds++) {
        PAWL_AWAIT(pawl_mutex_lock(&mutex));
        PAWL_AWAIT(pawl_yield());
        total++;
        pawl_mutex_unlock(&mutex);
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

int main(void)
{
    for (unsigned i = 0; i < TASKS; i++) {
        pawl_spawn(counter, 1);
    }
    pawl_run();
    return total != OPERATIONS;
}

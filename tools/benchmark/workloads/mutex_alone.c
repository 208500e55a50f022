/* One task locks a mutex, adds one and unlocks. An operation is a lock and its unlock. */
#include <pawl/pawl.h>

static pawl_mutex mutex;

PAWL_TASK(counter, { uint32_t count; })
{
    while (self->count < OPERATIONS) {
        PAWL_AWAIT(pawl_mutex_lock(&mutex));
        self->count++;
        pawl_mutex_unlock(&mutex);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(counter, 1);
    pawl_run();
    return counter_slots[0].fields.count != OPERATIONS;
}

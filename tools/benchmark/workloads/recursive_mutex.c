/* One task locks a recursive mutex twice, adds one and unlocks it twice. That is an operation. */
#include <pawl/pawl.h>

static pawl_recursive_mutex mutex;
static uint32_t total;

PAWL_TASK(counter, { pawl_recursive_hold outer, inner; })
{
    while (total < OPERATIONS) {
        PAWL_AWAIT(pawl_recursive_mutex_lock(&mutex, &self->outer));
        PAWL_AWAIT(pawl_recursive_mutex_lock(&mutex, &self->inner));
        total++;
        pawl_recursive_mutex_unlock(&mutex, &self->inner);
        pawl_recursive_mutex_unlock(&mutex, &self->outer);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(counter, 1);
    pawl_run();
    return total != OPERATIONS || mutex.outermost.holder;
}

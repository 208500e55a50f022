/* A task makes sure of an initialisation, which is done the first time. That is an operation. */
#include <pawl/pawl.h>

static pawl_once once;
static uint32_t initialisations;

PAWL_TASK(user, { uint32_t rounds; })
{
    for (; self->rounds < OPERATIONS; self->rounds++) {
        PAWL_AWAIT(pawl_once_begin(&once));
        if (pawl_outcome() == PAWL_ONCE_INITIALISE) {
            PAWL_AWAIT(pawl_yield());
            initialisations++;
            pawl_once_finish(&once);
        }
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(user, 1);
    pawl_run();
    return initialisations != 1;
}

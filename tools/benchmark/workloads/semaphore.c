/* Two tasks pass two permits back and forth over two semaphores. An operation is a round trip. */
#include <pawl/pawl.h>

static pawl_semaphore there, back;
static uint32_t returned;

PAWL_TASK(ping, { uint32_t rounds; })
{
    for (; self->rounds < OPERATIONS; self->rounds++) {
        pawl_semaphore_release(&there, 2);
        PAWL_AWAIT(pawl_semaphore_acquire(&back, 2));
    }
}
PAWL_END

PAWL_TASK(pong, {})
{
    for (; returned < OPERATIONS; returned++) {
        PAWL_AWAIT(pawl_semaphore_acquire(&there, 2));
        pawl_semaphore_release(&back, 2);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(ping, 1);
    pawl_spawn(pong, 1);
    pawl_run();
    return returned != OPERATIONS || there.permits || back.permits;
}

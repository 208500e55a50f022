/* Two tasks wake each other with two flags of one set. An operation is a round trip. */
#include <pawl/pawl.h>

enum { THERE = 1, BACK = 2 };

static pawl_flags flags;
static uint32_t answers;

PAWL_TASK(ping, {
    uint32_t rounds;
    pawl_flags_result result;
})
{
    for (; self->rounds < OPERATIONS; self->rounds++) {
        pawl_flags_set(&flags, THERE);
        PAWL_AWAIT(pawl_flags_wait_any(&flags, BACK, &self->result));
        answers += self->result.taken == BACK;
    }
}
PAWL_END

PAWL_TASK(pong, {
    uint32_t rounds;
    pawl_flags_result result;
})
{
    for (; self->rounds < OPERATIONS; self->rounds++) {
        PAWL_AWAIT(pawl_flags_wait_any(&flags, THERE, &self->result));
        pawl_flags_set(&flags, BACK);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(ping, 1);
    pawl_spawn(pong, 1);
    pawl_run();
    return answers != OPERATIONS;
}

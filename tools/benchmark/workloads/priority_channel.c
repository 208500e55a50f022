/* A task sends numbers at four priorities through a priority channel of eight, and another adds
   them up. An operation is a number. */
#include <pawl/pawl.h>

static PAWL_PRIORITY_CHANNEL(uint32_t, 8) numbers;
static uint32_t sum;

PAWL_TASK(sender, { uint32_t count; })
{
    for (; self->count < OPERATIONS; self->count++) {
        PAWL_AWAIT(pawl_priority_channel_send(&numbers, self->count, self->count % 4));
    }
}
PAWL_END

PAWL_TASK(receiver, { uint32_t count, value; })
{
    for (; self->count < OPERATIONS; self->count++) {
        PAWL_AWAIT(pawl_priority_channel_receive(&numbers, &self->value));
        sum += self->value;
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(sender, 1);
    pawl_spawn(receiver, 1);
    pawl_run();
    return sum != (uint32_t)((uint64_t)OPERATIONS * (OPERATIONS - 1) / 2);
}

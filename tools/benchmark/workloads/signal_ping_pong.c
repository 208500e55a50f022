/* Two tasks pass a number back and forth over two signals, and the second adds one. An
   operation is a round trip. */
#include <pawl/pawl.h>

#include <stdlib.h>

static PAWL_SIGNAL(uint32_t) there, back;

PAWL_TASK(ping, { uint32_t value; })
{
    while (self->value < OPERATIONS) {
        pawl_signal_set(&there, self->value);
        PAWL_AWAIT(pawl_signal_wait(&back, &self->value));
    }
    exit(self->value != OPERATIONS);
}
PAWL_END

PAWL_TASK(pong, { uint32_t value; })
{
    for (;;) {
        PAWL_AWAIT(pawl_signal_wait(&there, &self->value));
        pawl_signal_set(&back, self->value + 1);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(ping, 1);
    pawl_spawn(pong, 1);
    pawl_run();
    return 1;
}

/* A task that is already being aborted ends once, whatever a handler does to it meanwhile. It has
   no cleanup, as running one would mask afresh. */
#include "world.h"

enum { CASES = 3 };
enum { PARKED_ABORTED_AGAIN, ASLEEP_ABORTED_AGAIN, GRANTED_MEANWHILE };

static PAWL_CHANNEL(int, 1) mail;
static volatile int sent, received;

PAWL_TASK(worker, {})
{
    if (CASE == ASLEEP_ABORTED_AGAIN) {
        PAWL_AWAIT(pawl_sleep(pawl_us(5)));
    } else if (CASE == GRANTED_MEANWHILE) {
        abort_victim(); /* It is running, so it still begins its next wait. */
    }
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&mail, NULL));
        received++;
    }
}
PAWL_END

PAWL_TASK(aborter, {})
{
    abort_victim();
    abort_at_any_moment();
}
PAWL_END

static void send(void)
{
    sent += pawl_channel_try_send(&mail, 1);
}

int main(void)
{
    pawl_spawn_into(&victim, worker, 1);
    if (CASE == GRANTED_MEANWHILE) {
        interrupt_at_any_moment(send, 1);
    } else {
        pawl_spawn(aborter, 1);
    }
    pawl_run();
    pawl_critical_enter();
    PAWL_ASSERT(pawl_fate_of(&victim) == PAWL_ABORTED && !pawl_cpu.main_executor.ready.first);
    PAWL_ASSERT(received + pawl_channel_try_receive(&mail, NULL) == sent);
}

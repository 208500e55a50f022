/* Event flags end the waits that they satisfy, once each, and keep what nobody takes. */
#include "support.h"

#define RECEIVED UINT32_C(1)
#define SENT UINT32_C(2)
#define FAILED UINT32_C(0x80000000)

static pawl_flags events;

static void receive_and_fail(void)
{
    pawl_flags_set(&events, RECEIVED | FAILED);
}

PAWL_TASK(device, {})
{
    pawl_irq_pend(0);
}
PAWL_END

PAWL_TASK(driver, {
    pawl_flags_result first, second;
    PAWL_BRANCHES(2) both;
})
{
    /* reasons-zeroed-after-callback: what is set while the task handles a flag is kept. */
    pawl_spawn(device, 1);
    PAWL_AWAIT(pawl_flags_wait_any(&events, RECEIVED | SENT, &self->first));
    PAWL_ASSERT(self->first.taken == RECEIVED && pawl_flags_peek(&events) == FAILED);
    receive_and_fail();
    PAWL_AWAIT(pawl_flags_wait_one(&events, UINT32_MAX, &self->first));
    PAWL_ASSERT(self->first.taken == RECEIVED);

    /* A wait for all that times out has taken none. */
    PAWL_AWAIT(pawl_within(&self->both, pawl_ms(1),
                           pawl_flags_wait_all(&events, SENT | FAILED, &self->first)));
    PAWL_ASSERT(pawl_timed_out(&self->both) && self->first.taken == 0);
    PAWL_ASSERT(pawl_flags_try_any(&events, UINT32_MAX) == FAILED);

    /* One set satisfies both waits. That ends a join, but a select takes for one alone. */
    pawl_spawn(device, 1);
    PAWL_AWAIT(pawl_all(&self->both, pawl_flags_wait_any(&events, RECEIVED, &self->first),
                        pawl_flags_wait_any(&events, FAILED, &self->second)));
    PAWL_ASSERT(self->first.taken == RECEIVED && self->second.taken == FAILED);
    pawl_spawn(device, 1);
    PAWL_AWAIT(pawl_select(&self->both, pawl_flags_wait_any(&events, RECEIVED, &self->first),
                           pawl_flags_wait_any(&events, FAILED, &self->second)));
    PAWL_ASSERT(self->first.taken == RECEIVED && self->second.taken == 0);
    PAWL_ASSERT(pawl_flags_peek(&events) == FAILED);
}
PAWL_END

int main(void)
{
    start_line(0, receive_and_fail, 1);
    pawl_spawn(driver, 2);
    pawl_run();
}

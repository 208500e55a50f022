/* <pawl/port/port.h> promises a port that some of its functions are called masked. A chip's port
   relies on that against the harness's interrupt, which preempts its handlers. The simulator's has
   no such need, so this builds its own copy of the callers, with a check before each call. */
#include "world.h"

#include <pawl/harness/harness.h>
#include <pawl/port/port.h>

#define MASKED(call) (PAWL_ASSERT(pawl_port_masked()), call)

static void alarm_by(pawl_instant deadline)
{
    MASKED(pawl_port_alarm_by(deadline));
}

static void sleep_briefly(void)
{
    pawl_irq_pend(DEVICE_LINE);
    MASKED(pawl_port_sleep());
}

#undef pawl_port_alarm_by
#define pawl_port_alarm_by alarm_by
#define pawl_port_sleep sleep_briefly
#define pawl_port_gpio_listen(pin, edges) MASKED(pawl_port_gpio_listen(pin, edges))

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../../src/io/gpio.c"
#include "../../src/io/irq.c"
#include "../../src/time/alarm.c"
#include "../../src/time/soft_counter.c"
/* NOLINTEND(bugprone-suspicious-include) */

enum { PIN = 2, ROUTED_PIN, COUNTER_LINE = 3 };

PAWL_SOFT_COUNTER(slow, .bits = 16, .hertz = 1000);

PAWL_TASK_POOL(sleeper, 2, { uint64_t us; })
{
    PAWL_AWAIT(pawl_sleep(pawl_us(self->us)));
}
PAWL_END

PAWL_TASK(watcher, { pawl_input input; })
{
    PAWL_AWAIT(pawl_gpio_wait_level(self->input, true));
    pawl_gpio_release(self->input);
}
PAWL_END

static void rise(void)
{
    pawl_harness_drive_pin(PIN, 1);
}

static void do_nothing(void)
{
}

int main(void)
{
    pawl_soft_counter_attach(slow, COUNTER_LINE, 1);

    /* The first ring asks for the alarm again, for the urgent executor. */
    start_urgent_executor();
    pawl_spawn_on(urgent, sleeper, 1, .us = 10);
    pawl_spawn(sleeper, 1, .us = 5);
    pawl_run();

    pawl_spawn(watcher, 1, .input = pawl_gpio_input(PIN, PAWL_PULL_DOWN));
    pawl_test_event(rise, 1);
    pawl_run();

    pawl_irq_attach(DEVICE_LINE, do_nothing, 1);
    pawl_irq_enable(DEVICE_LINE);
    pawl_wait_for_interrupt();

    /* Nobody waits for this edge. */
    pawl_gpio_route(pawl_gpio_input(ROUTED_PIN, PAWL_PULL_DOWN), PAWL_RISING, DEVICE_LINE);
    pawl_gpio_edges_seen(ROUTED_PIN, PAWL_RISING);
}

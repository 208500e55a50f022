/* An edge at any moment is not lost to a task that begins to wait, or to a change of route. */
#include "world.h"

#include <pawl/harness/harness.h>

enum { CASES = 3 };
enum { LEVEL, EDGE_ON_TWO_EXECUTORS, REROUTED };

enum { PIN = 2, OLD_LINE = 2, NEW_LINE = 3 };

static pawl_input input;
static volatile unsigned routed, misrouted;

static void rise(void)
{
    pawl_harness_drive_pin(PIN, 1);
}

PAWL_TASK(level_watcher, {})
{
    PAWL_AWAIT(pawl_gpio_wait_level(input, true));
    PAWL_ASSERT(pawl_gpio_read(input));
}
PAWL_END

PAWL_TASK_POOL(edge_watcher, 2, {})
{
    PAWL_AWAIT(pawl_gpio_wait_edge(input, PAWL_RISING));
}
PAWL_END

/* It runs once all others wait, so each of them must see its edge. */
PAWL_TASK(raiser, {})
{
    pawl_irq_disable(DEVICE_LINE);
    const uint32_t state = pawl_critical_enter();
    rise();
    pawl_critical_exit(state);
}
PAWL_END

static void spawn_watcher(void)
{
    pawl_spawn_on(urgent, edge_watcher, 1);
}

static void count_routed(void)
{
    routed++;
}

static void count_misrouted(void)
{
    misrouted++;
}

int main(void)
{
    input = pawl_gpio_input(PIN, PAWL_PULL_DOWN);
    start_urgent_executor();
    if (CASE == LEVEL) {
        pawl_test_event(rise, 1);
        pawl_spawn(level_watcher, 1);
    } else if (CASE == REROUTED) {
        /* A rising edge belongs to the new route or to none, and never to the old line. */
        pawl_irq_attach(NEW_LINE, count_routed, 1);
        pawl_irq_enable(NEW_LINE);
        pawl_irq_attach(OLD_LINE, count_misrouted, 1);
        pawl_irq_enable(OLD_LINE);
        pawl_gpio_route(input, PAWL_FALLING, OLD_LINE);
        pawl_spawn_on(urgent, level_watcher, 1);
        interrupt_at_any_moment(rise, 1);
        pawl_gpio_route(input, PAWL_RISING, NEW_LINE);
        const bool is_still_low = !pawl_gpio_read(input);
        pawl_run();
        PAWL_ASSERT(!misrouted && routed >= is_still_low);
    } else {
        pawl_spawn(edge_watcher, 1);
        pawl_spawn(raiser, 0);
        interrupt_at_any_moment(spawn_watcher, 1);
    }
    pawl_run();
}

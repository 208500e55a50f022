/* The GPIO handler acknowledges an edge only after its callback. That also acknowledges any edge
   that came meanwhile, and the application is left with a stale level.

   https://github.com/contiki-ng/contiki-ng/pull/660
   https://github.com/zephyrproject-rtos/zephyr/pull/19334

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { GPIO_LINE = 0, EDGES = 2 };

static volatile struct {
    bool level;
    bool edge_flag;
} pin;

static volatile bool pin_settled;
static volatile bool recorded_level;

static void hardware_edge(void)
{
    static unsigned edges;
    pin.level = !pin.level;
    pin.edge_flag = true;
    pin_settled = ++edges == EDGES;
    pawl_irq_pend(GPIO_LINE);
}

static void edge_callback(void)
{
    recorded_level = pin.level;
}

static void gpio_handler(void)
{
    if (!pin.edge_flag) {
        return;
    }
#ifdef BROKEN
    edge_callback();
    pin.edge_flag = false;
#else
    pin.edge_flag = false;
    edge_callback();
#endif
}

static void sleep_until(const volatile bool *condition)
{
    while (!*condition) {
        const uint32_t state = pawl_critical_enter();
        if (!*condition) {
            pawl_wait_for_interrupt();
        }
        pawl_critical_exit(state);
    }
}

int main(void)
{
    pawl_irq_attach(GPIO_LINE, gpio_handler, 1);
    pawl_irq_enable(GPIO_LINE);
    pawl_test_event(hardware_edge, EDGES);
    sleep_until(&pin_settled);
    PAWL_ASSERT(recorded_level == pin.level);
    return 0;
}

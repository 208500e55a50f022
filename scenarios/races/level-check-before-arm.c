/* A wait for a high level reads the pin and then arms an edge detector. A rise in between is seen
   by neither, so the wait goes on with the pin high. This design was rejected in review and never
   shipped.

   https://github.com/embassy-rs/embassy/pull/84

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { PIN_LINE = 0 };

static volatile struct {
    bool high;
    bool edge_armed;
} pin;

static volatile bool edge_seen;

static void hardware_rise(void)
{
    pin.high = true;
    if (pin.edge_armed) {
        pawl_irq_pend(PIN_LINE);
    }
}

static void pin_handler(void)
{
    edge_seen = true;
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

static void wait_for_high(void)
{
#ifdef BROKEN
    const bool is_high = pin.high;
    pin.edge_armed = true;
#else
    pin.edge_armed = true;
    const bool is_high = pin.high;
#endif
    if (!is_high) {
        sleep_until(&edge_seen);
    }
    pin.edge_armed = false;
}

int main(void)
{
    pawl_irq_attach(PIN_LINE, pin_handler, 1);
    pawl_irq_enable(PIN_LINE);
    pawl_test_event(hardware_rise, 1);
    wait_for_high();
    PAWL_ASSERT(pin.high);
    return 0;
}

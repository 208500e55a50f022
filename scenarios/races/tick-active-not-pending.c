/* The microsecond clock allows for a tick that is pending, but not for one whose handler has
   started and not yet counted. A more urgent handler that takes a timestamp just then sees time go
   back by a millisecond.

   https://github.com/arduino/ArduinoCore-samd/issues/463

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { TICK_LINE = 0, SENSOR_LINE = 1, SENSOR_PRIORITY = 2, US_PER_MS = 1000 };

#ifdef BROKEN
enum { TICK_PRIORITY = SENSOR_PRIORITY - 1 };
#else
enum { TICK_PRIORITY = SENSOR_PRIORITY + 1 };
#endif

static volatile struct {
    uint32_t elapsed_us;
    bool pending;
} systick = {.elapsed_us = US_PER_MS - 1};

static volatile uint32_t uptime_ms;
static volatile uint32_t last_timestamp_us;
static volatile bool sampled;

static void hardware_tick(void)
{
    if (++systick.elapsed_us == US_PER_MS) {
        systick.elapsed_us = 0;
        systick.pending = true;
        pawl_irq_pend(TICK_LINE);
    }
}

static void tick_handler(void)
{
    systick.pending = false; /* The core does this on entry. */
    uptime_ms++;
}

static uint32_t uptime_us(void)
{
    for (;;) {
        const uint32_t counted_ms = uptime_ms;
        const bool pending = systick.pending;
        const uint32_t elapsed_us = systick.elapsed_us;
        if (pending == systick.pending && counted_ms == uptime_ms) {
            return (counted_ms + pending) * US_PER_MS + elapsed_us;
        }
    }
}

static void sensor_handler(void)
{
    PAWL_ASSERT(uptime_us() >= last_timestamp_us);
    sampled = true;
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
    pawl_irq_attach(TICK_LINE, tick_handler, TICK_PRIORITY);
    pawl_irq_enable(TICK_LINE);
    pawl_irq_attach(SENSOR_LINE, sensor_handler, SENSOR_PRIORITY);
    pawl_irq_enable(SENSOR_LINE);
    last_timestamp_us = uptime_us();
    pawl_test_event(hardware_tick, 2);
    pawl_test_irq(SENSOR_LINE, 1);
    sleep_until(&sampled);
    return 0;
}

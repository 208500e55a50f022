/* A compare register matches only on equality. If the counter gets past the value between the
   driver's look at the clock and its write, the alarm is a whole counter period late, yet the
   caller is told that it is set. The modelled counter stops long before it would wrap.

   https://github.com/embassy-rs/embassy/commit/b857334f92fc188004567edb93e0d1dfce4c259e

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { TIMER_LINE = 0, DEADLINE = 3, LEAD_TICKS_MIN = 3 };
enum { LATEST_COMPARE = DEADLINE - 1 + LEAD_TICKS_MIN };

static volatile struct {
    uint32_t counter;
    uint32_t compare;
    bool armed;
} timer;

static volatile bool alarm_rang;

static void hardware_tick(void)
{
    timer.counter++;
    if (timer.armed && timer.counter == timer.compare) {
        pawl_irq_pend(TIMER_LINE);
    }
}

static void timer_handler(void)
{
    alarm_rang = true;
}

/* Returns false if the deadline is already due. */
static bool set_alarm(uint32_t deadline)
{
    const uint32_t now = timer.counter;
    if (deadline <= now) {
        return false;
    }
    const uint32_t earliest = now + LEAD_TICKS_MIN;
    timer.compare = deadline > earliest ? deadline : earliest;
    timer.armed = true;
#ifndef BROKEN
    if (deadline <= timer.counter) {
        timer.armed = false;
        return false;
    }
#endif
    return true;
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
    pawl_irq_attach(TIMER_LINE, timer_handler, 1);
    pawl_irq_enable(TIMER_LINE);
    pawl_test_event(hardware_tick, LATEST_COMPARE);

    /* Masking does not stop the counter. */
    const uint32_t state = pawl_critical_enter();
    const bool is_set = set_alarm(DEADLINE);
    pawl_critical_exit(state);
    if (is_set) {
        sleep_until(&alarm_rang);
    }
    PAWL_ASSERT(timer.counter >= DEADLINE);
    return 0;
}

/* The driver writes its one-shot alarm only to bring it nearer. In the tick in which the alarm
   fired, the spent target is zero ticks away, so a prompt handler skips the write and the repeating
   timer stops.

   https://github.com/raspberrypi/pico-sdk/commit/969f5895aa6790a9c1af8ed31ccd06cc81fe36cf

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { TIMER_LINE = 0, PERIOD_TICKS = 2, PERIODS = 2 };

static volatile struct {
    uint32_t counter;
    uint32_t target;
    bool armed;
} timer = {.target = PERIOD_TICKS, .armed = true};

static volatile uint32_t deadline = PERIOD_TICKS;
static volatile unsigned expiries;
static volatile bool finished;

static void hardware_compare(void)
{
    if (timer.armed && timer.counter == timer.target) {
        timer.armed = false;
        pawl_irq_pend(TIMER_LINE);
    }
}

static void hardware_tick(void)
{
    timer.counter++;
    hardware_compare();
}

static void bring_alarm_forward(uint32_t target)
{
    const uint32_t now = timer.counter;
    const bool is_nearer = target - now < timer.target - now;
#ifdef BROKEN
    const bool must_write = is_nearer;
#else
    const bool must_write = is_nearer || !timer.armed;
#endif
    if (must_write) {
        timer.target = target;
        timer.armed = true;
        hardware_compare();
    }
}

static void timer_handler(void)
{
    while (timer.counter >= deadline) {
        deadline += PERIOD_TICKS;
        finished = ++expiries == PERIODS;
        bring_alarm_forward(deadline);
    }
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
    pawl_test_event(hardware_tick, PERIODS * PERIOD_TICKS);
    sleep_until(&finished);
    return 0;
}

/* Each setting of a callback timer is either called or reported as stopped, and never early. */
#include "world.h"

enum { CASES = 5 };
enum { HANDLER_STOPS, HANDLER_SETS, PERIODIC_STOPPED, MAIN_STOPS, BOTH_SET };

static volatile unsigned calls, stops, settings;

static void count_call(pawl_callback *callback)
{
    PAWL_ASSERT(pawl_now().us >= 5);
    if (++calls == 2 && CASE == PERIODIC_STOPPED) {
        pawl_callback_stop(callback);
    }
}

static pawl_callback timer = {.function = count_call};

static void handler(void)
{
    stops += pawl_callback_stop(&timer);
    if (CASE == HANDLER_SETS || CASE == MAIN_STOPS || CASE == BOTH_SET) {
        settings++;
        pawl_callback_after(&timer, pawl_us(6));
    }
}

/* The later setting replaces the earlier. */
static void set_against_handler(void)
{
    interrupt_at_any_moment(handler, 1);
    pawl_callback_after(&timer, pawl_us(5));
    pawl_irq_disable(DEVICE_LINE);
    pawl_run();
    PAWL_ASSERT(calls == 1);
}

int main(void)
{
    if (CASE == BOTH_SET) {
        set_against_handler();
        return 0;
    }
    if (CASE == PERIODIC_STOPPED) {
        pawl_callback_every(&timer, pawl_us(5));
    } else {
        pawl_callback_after(&timer, pawl_us(5));
    }
    interrupt_at_any_moment(handler, 1);
    const bool stopped = CASE == MAIN_STOPS && pawl_callback_stop(&timer);
    pawl_run();
    pawl_irq_disable(DEVICE_LINE);
    pawl_run();
    PAWL_ASSERT(CASE == PERIODIC_STOPPED ? calls <= 2 && (calls == 2 || stops)
                                         : calls + stops + stopped == 1 + settings);
}

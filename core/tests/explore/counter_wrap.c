/* The extension against a wrap at every access, on hardware that moves whether masked or not. Each
   reading must lie between the true times around it, and no compare may slip past. Guards against
   torn-two-half-time and alarm-slips-past. */
#include "world.h"

#include <pawl/driver/extend.h>

enum { CASES = 6, COUNTER_LINE = 3 };
enum { BITS = 16 + 8 * (CASE % 3), SETS_TIMER = CASE >= 3 };

/* A long stride is less than the half wrap for which the interrupt may be held off. */
#define WRAP (UINT64_C(1) << BITS)
#define FIRST_COUNT (WRAP - 2)
#define STRIDE (SETS_TIMER ? 1 : WRAP / 8 * 3)

static struct {
    volatile unsigned steps;
    volatile uint32_t count;
    volatile uint32_t compare;
} hardware = {.count = FIRST_COUNT};

static void step(void)
{
    if ((hardware.compare - hardware.count - 1) % WRAP < STRIDE) {
        pawl_irq_pend(COUNTER_LINE);
    }
    hardware.count = (uint32_t)((hardware.count + STRIDE) % WRAP);
    hardware.steps++;
}

static uint32_t read_count(pawl_counter *counter __attribute__((unused)))
{
    PAWL_ASSERT(pawl_port_masked());
    return hardware.count;
}

static void set_compare(pawl_counter *counter __attribute__((unused)), uint32_t count)
{
    hardware.compare = count;
}

static void pend(pawl_counter *counter __attribute__((unused)))
{
    pawl_irq_pend(COUNTER_LINE);
}

static const pawl_counter_driver driver = {read_count, set_compare, pend, NULL};
static pawl_counter counter = {.driver = &driver, .hertz = 1000, .bits = BITS};
static pawl_clock ticks;

#ifdef NAIVE /* What this test must catch: an interrupt that counts the wraps. */

static unsigned wraps;

static void serve_counter(void)
{
    wraps++;
}

static uint64_t now(void)
{
    const uint32_t state = pawl_critical_enter();
    const uint64_t count = wraps * WRAP + hardware.count - FIRST_COUNT;
    pawl_critical_exit(state);
    return count;
}

#define attach() ((void)counter, (void)ticks)

#else

static void serve_counter(void)
{
    pawl_counter_interrupt(&counter);
}

#define now() pawl_clock_now(&ticks).count
#define attach() (ticks = pawl_counter_attach(&counter))

#endif

static void check_reading(void)
{
    const uint64_t before = hardware.steps * STRIDE;
    const uint64_t reading = now();
    PAWL_ASSERT(before <= reading && reading <= hardware.steps * STRIDE);
}

static void during_a_step(void (*action)(void))
{
    const unsigned before = hardware.steps;
    pawl_test_event(step, 1);
    action();
    while (hardware.steps == before) {
    }
}

static void do_nothing(void)
{
}

PAWL_TASK(sleeper, { pawl_tick end; })
{
    for (self->end = (pawl_tick){&ticks, 1}; self->end.count <= 3; self->end.count++) {
        PAWL_AWAIT(pawl_clock_sleep_until(self->end));
        PAWL_ASSERT(hardware.steps >= self->end.count);
    }
}
PAWL_END

int main(void)
{
    pawl_irq_attach(COUNTER_LINE, serve_counter, 2);
    pawl_irq_enable(COUNTER_LINE);
    attach();
    if (SETS_TIMER) {
        pawl_test_event(step, 3);
        pawl_spawn(sleeper, 1);
        pawl_run();
        return 0;
    }
    /* Unread for more than a wrap, then read through another, from a handler too. */
    for (unsigned i = 0; i < 3; i++) {
        during_a_step(do_nothing);
    }
    interrupt_at_any_moment(check_reading, 1);
    for (unsigned i = 0; i < 3; i++) {
        during_a_step(check_reading);
    }
}

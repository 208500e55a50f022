#include "rate.h"
#include <pawl/detail/timers.h>

#include <pawl/driver/extend.h>
#include <pawl/soft_counter.h>

enum { WRAPS_BEFORE_A_TIMER = 4 };

/* Through pawl_now, so that a simulator sees a loop that polls this counter. */
static uint32_t read(pawl_counter *counter)
{
    pawl_soft_counter *soft = (pawl_soft_counter *)counter;
    const uint64_t max = pawl_count_max(counter->bits);
    const uint64_t cycles =
        pawl_rate_scale(pawl_elapsed(soft->started).us, counter->hertz, PAWL_SYSTEM_HERTZ, false);
    if (soft->was_quiet) {
        /* All that the interrupts which were left out would have done. */
        counter->ticks += (cycles - soft->cycles) & ~max;
    }
    soft->count = (uint32_t)((soft->count + cycles - soft->cycles) & max);
    soft->cycles = cycles;
    soft->was_quiet = soft->is_quiet;
    return soft->count;
}

pawl_instant pawl_soft_counter_reaches(const pawl_soft_counter *soft, uint64_t ticks)
{
    const pawl_counter *counter = &soft->counter;
    const pawl_duration ahead = pawl_between((pawl_instant){counter->ticks}, (pawl_instant){ticks});
    const uint64_t cycles =
        ticks == PAWL_NEVER_TICKS ? ticks : pawl_after((pawl_instant){soft->cycles}, ahead).us;
    return pawl_after(soft->started,
                      pawl_us(pawl_rate_scale(cycles, PAWL_SYSTEM_HERTZ, counter->hertz, true)));
}

/* The cycles, in whole wraps, by which the next interrupt is put off. */
static uint64_t quiet_cycles(const pawl_soft_counter *soft)
{
    const pawl_counter *counter = &soft->counter;
    const uint64_t max = pawl_count_max(counter->bits);
    const uint64_t near = counter->ticks + WRAPS_BEFORE_A_TIMER * (max + 1);
    if (soft->traits->always_interrupts || counter->deadline <= near) {
        return 0;
    }
    return counter->deadline == PAWL_NEVER_TICKS ? PAWL_NEVER_TICKS
                                                 : (counter->deadline - near) & ~max;
}

static void compare(pawl_counter *counter, uint32_t count)
{
    pawl_soft_counter *soft = (pawl_soft_counter *)counter;
    const uint64_t quiet = quiet_cycles(soft);
    soft->is_quiet = quiet != 0;
    soft->interrupt.us = PAWL_NEVER_US;
    if (quiet != PAWL_NEVER_TICKS && count != soft->count) {
        const uint32_t ahead = (count - soft->count) & pawl_count_max(counter->bits);
        const pawl_instant match = pawl_soft_counter_reaches(soft, counter->ticks + quiet + ahead);
        soft->interrupt = pawl_after(match, soft->traits->latency);
        pawl_port_alarm_by(soft->interrupt);
    }
}

static void pend(pawl_counter *counter)
{
    pawl_irq_pend(((pawl_soft_counter *)counter)->line);
}

static void run(pawl_counter *counter, bool runs __attribute__((unused)))
{
    pawl_soft_counter *soft = (pawl_soft_counter *)counter;
    soft->started = pawl_port_now();
    soft->cycles = 0;
    soft->interrupt.us = PAWL_NEVER_US;
}

static void pend_if_due(pawl_soft_counter *soft)
{
    const uint32_t state = pawl_critical_enter();
    if (soft->interrupt.us <= pawl_port_now().us) {
        soft->interrupt.us = PAWL_NEVER_US;
        pend(&soft->counter);
    }
    pawl_port_alarm_by(soft->interrupt);
    pawl_critical_exit(state);
}

static void alarm_rang(void)
{
    for (pawl_counter *each = pawl_counters; each; each = each->next) {
        if (each->is_soft) {
            pend_if_due((pawl_soft_counter *)each);
        }
    }
}

pawl_clock pawl_soft_counter_claim(pawl_soft_counter *soft, void (*handler)(void), unsigned line,
                                   unsigned priority, const pawl_site *site)
{
    static const pawl_counter_driver on_demand = {read, compare, pend, run};
    static const pawl_counter_driver for_good = {read, compare, pend, NULL};

    const pawl_soft_counter_traits *traits = soft->traits;
    pawl_irq_claim(line, handler, priority, site);
    pawl_alarm_invite(alarm_rang);
    soft->counter.driver = traits->always_runs ? &for_good : &on_demand;
    soft->counter.hertz = traits->hertz;
    soft->counter.bits = traits->bits;
    soft->counter.depth = traits->depth;
    soft->counter.is_soft = true;
    soft->line = line;
    soft->count = traits->count;
    run(&soft->counter, traits->always_runs);
    const pawl_clock clock = pawl_counter_attach(&soft->counter);
    PAWL_REQUIRE(traits->count <= pawl_count_max(traits->bits),
                 "this count does not fit the counter's bits");
    PAWL_REQUIRE(pawl_in_cycles(traits->latency, traits->hertz) <= pawl_count_max(traits->bits) / 2,
                 "a counter's latency must be less than half a wrap");
    pawl_irq_enable(line);
    return clock;
}

/* Virtual time. It moves only when the firmware sleeps, declares work, spins, or waits to print. */
#include "sim.h"

#include <pawl/counter.h>
#include <pawl/soft_watchdog.h>

/* A loop that counts as it polls the clock never repeats its state, so only its length shows it. */
enum { READS_THAT_MAKE_A_SPIN = 100000 };

pawl_sim_core pawl_sim = {.alarm_us = PAWL_NEVER_US};
pawl_activity pawl_sim_activity;

pawl_activity pawl_harness_activity(void)
{
    return pawl_sim_activity;
}

void pawl_sim_ring_alarm(void)
{
    pawl_sim.alarm_us = PAWL_NEVER_US;
    pawl_sim_raise(PAWL_SIM_ALARM);
}

static void note_rest(void)
{
    pawl_spin.rested = true;
    pawl_spin.clock.spinner = NULL;
}

PAWL_NOINLINE static bool run_player(uint64_t limit_us)
{
    pawl_sim_check_for_reset();
    if (pawl_sim_is_watched()) {
        return pawl_sim_watched_advance(limit_us);
    }
    if (pawl_player_due_us > pawl_sim.now_us) {
        pawl_sim.now_us = pawl_player_due_us;
    }
    pawl_spin.steps++;
    const bool was_masked = pawl_sim.masked;
    pawl_port_mask();
    if (pawl_player_run()) {
        /* Code that polls must get to see the stimulus before time, or the next step, goes on. */
        note_rest();
    }
    pawl_sim.masked = was_masked;
    return true;
}

/* The watchdog comes first at any instant. */
PAWL_NOINLINE static void check_watchdog(uint64_t limit_us)
{
    const uint64_t due_us = pawl_soft_watchdog_due_us;
    if (due_us <= pawl_sim.alarm_us && due_us <= pawl_player_due_us && due_us <= limit_us) {
        pawl_sim.now_us = due_us;
        pawl_soft_watchdog_check();
    }
}

/* The player comes last at any instant: after the alarm, and after work that ends then. */
static inline bool advance_beside_console(uint64_t limit_us)
{
    if (pawl_soft_watchdog_due_us != PAWL_NEVER_US) {
        check_watchdog(limit_us);
    }
    const uint64_t alarm_us = pawl_sim.alarm_us;
    if (alarm_us <= pawl_player_due_us && alarm_us <= limit_us) {
        if (alarm_us == PAWL_NEVER_US) {
            return false;
        }
        pawl_sim.now_us = alarm_us;
        pawl_sim_ring_alarm();
    } else if (pawl_player_due_us < limit_us) {
        return run_player(limit_us);
    } else {
        pawl_sim.now_us = limit_us;
    }
    return true;
}

PAWL_NOINLINE static bool advance_to_console(void)
{
    advance_beside_console(pawl_sim_console_due_us);
    if (pawl_sim_console_due_us <= pawl_sim.now_us) {
        pawl_sim_console_serve();
    }
    return true;
}

static inline bool advance(uint64_t limit_us)
{
    return pawl_sim_console_due_us != PAWL_NEVER_US && pawl_sim_console_due_us <= limit_us
               ? advance_to_console()
               : advance_beside_console(limit_us);
}

bool pawl_sim_advance(uint64_t limit_us)
{
    return advance(limit_us);
}

void pawl_port_sleep(void)
{
    if (pawl_counters) {
        pawl_player_choose_depth();
    }
    if (pawl_sim.interrupt_due) {
        pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    }
    while (!pawl_sim.interrupt_due) {
        if (pawl_sim_idle()) {
            continue;
        }
        pawl_sim_activity = PAWL_FIRMWARE_ASLEEP;
        note_rest();
        if (!advance(PAWL_NEVER_US)) {
            pawl_fail(PAWL_FAULT_DEADLOCK, "the firmware sleeps, and nothing is left to wake it",
                      NULL, NULL);
        }
        pawl_sim_activity = PAWL_FIRMWARE_RUNNING;
    }
}

/* Most sleeps end with the alarm and nothing else, which needs no way through the NVIC. */
void pawl_sim_sleep_to_alarm(void)
{
    const uint64_t alarm_us = pawl_sim.alarm_us;
    if (pawl_sim.interrupt_due || pawl_chance_sources || pawl_counters ||
        alarm_us > pawl_player_due_us || alarm_us >= pawl_soft_watchdog_due_us ||
        alarm_us >= pawl_sim_console_due_us) {
        pawl_port_sleep();
        return;
    }
    note_rest();
    pawl_sim.now_us = alarm_us;
    pawl_sim.alarm_us = PAWL_NEVER_US;
    pawl_alarm_rang();
}

void pawl_work(pawl_duration duration)
{
    while (duration.us) {
        duration.us -= pawl_sim_work_point(duration.us);
        const pawl_instant start = pawl_port_now();
        pawl_spin.rested = true;
        if (!pawl_sim_advance(pawl_after(start, duration).us)) {
            pawl_fail(PAWL_FAULT_LIVELOCK, "this work never ends", NULL, NULL);
        }
        duration.us -= pawl_between(start, pawl_port_now()).us;
        pawl_sim_admit_interrupts();
    }
}

/* Only the read that spins moves the clock, so code after the loop sees the time at which
   it ended. */
pawl_instant pawl_now(void)
{
    const void *reader = __builtin_return_address(0);
    pawl_sim_point(PAWL_SIM_CLOCK_POINT);
    pawl_spin.clock.last_reader = reader;
    if (reader == pawl_spin.clock.spinner) {
        pawl_spin.rested = true;
        pawl_sim_advance(pawl_sim.now_us + 1);
        pawl_sim_admit_interrupts();
    } else if (++pawl_spin.clock.reads >= READS_THAT_MAKE_A_SPIN) {
        pawl_spin.clock.spinner = reader;
    }
    return pawl_port_now();
}

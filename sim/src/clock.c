/* Virtual time. It moves only when the firmware sleeps, declares work, spins, or waits to print. */
#include "sim.h"

#include <pawl/driver/counter.h>

/* A loop that counts as it polls the clock never repeats its state, so only its length shows it. */
enum { READS_THAT_MAKE_A_SPIN = 100000 };

pawl_activity pawl_sim_activity;

pawl_activity pawl_harness_activity(void)
{
    return pawl_sim_activity;
}

static void note_rest(void)
{
    pawl_spin.rested = true;
    pawl_spin.clock.spinner = NULL;
}

void pawl_virtual_run_player(void)
{
    pawl_spin.steps++;
    const bool was_masked = pawl_sim.masked;
    pawl_port_mask();
    if (pawl_player_run()) {
        /* Code that polls must get to see the stimulus before time, or the next step, goes on. */
        note_rest();
    }
    pawl_sim.masked = was_masked;
}

bool pawl_sim_advance(uint64_t limit_us)
{
    if (pawl_sim_watch.is_on) {
        pawl_sim_watch_clock(limit_us);
    }
    return pawl_virtual_advance(limit_us);
}

void pawl_port_sleep(void)
{
    if (pawl_counters) {
        pawl_player_choose_depth();
    }
    while (!pawl_sim.interrupt_due) {
        if (pawl_injection_sources && pawl_sim_fire()) {
            continue;
        }
        pawl_sim_activity = PAWL_FIRMWARE_ASLEEP;
        note_rest();
        if (!pawl_sim_advance(PAWL_NEVER_US)) {
            pawl_fail(PAWL_FAULT_DEADLOCK, "the firmware sleeps, and nothing is left to wake it",
                      NULL, NULL);
        }
        pawl_sim_activity = PAWL_FIRMWARE_RUNNING;
    }
}

void pawl_work(pawl_duration duration)
{
    while (duration.us) {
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
    pawl_spin.clock.last_reader = reader;
    if (reader == pawl_spin.clock.spinner) {
        pawl_spin.rested = true;
        pawl_sim_advance(pawl_virtual.now_us + 1);
        pawl_sim_admit_interrupts();
    } else if (++pawl_spin.clock.reads >= READS_THAT_MAKE_A_SPIN) {
        pawl_spin.clock.spinner = reader;
    }
    return pawl_port_now();
}

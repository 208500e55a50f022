/* Tells a loop that waits from one that computes, and ends the wait. spin.c's hook in each basic
   block calls on this. */
#include "sim.h"

#include <pawl/driver/wait.h>
#include <pawl/harness/soft_watchdog.h>
#include <pawl/harness/trace.h>

enum { BLOCKS_PER_SPUN_SLICE = 32768 }; /* What a core runs in about a millisecond. */

/* A sanitizer's constructors call the hook before the simulator has booted. */
pawl_sim_spin_state pawl_spin = {.fuel = INT32_MAX, .fuel_given = INT32_MAX};

void pawl_sim_count_blocks(void)
{
    const uint64_t used = (uint64_t)(pawl_spin.fuel_given - pawl_spin.fuel);
    pawl_spin.blocks += used;
    pawl_spin.stretch += used;
    pawl_spin.fuel_given = pawl_spin.fuel;
}

void pawl_harness_input_polled(void)
{
    pawl_spin.polled_input = true;
}

bool pawl_sim_is_involved(void)
{
    return pawl_spin.polled_input || pawl_spin.events_seen != pawl_trace.count ||
           pawl_sim_preemptible();
}

void pawl_sim_forget_involvement(void)
{
    pawl_spin.polled_input = false;
    pawl_spin.events_seen = pawl_trace.count;
}

void pawl_sim_give_up(void)
{
    pawl_fail(PAWL_FAULT_LIVELOCK, PAWL_OVERWORKED(pawl_spin.has_steps), NULL, NULL);
}

/* Under a scenario, a main that only loops has left the rest to its handlers, or is done. */
static bool may_loop_for_good(void)
{
    return pawl_spin.has_steps && !pawl_sim.masked && !pawl_port_in_handler() &&
           !pawl_running.stack_top;
}

bool pawl_sim_loop_may_wait(void)
{
    return pawl_sim_is_involved() || may_loop_for_good();
}

void pawl_sim_spin_for_good(void)
{
    pawl_fail(PAWL_FAULT_LIVELOCK, PAWL_SPINS_FOR_GOOD, NULL, NULL);
}

/* Under round robin the alarm is always set, though only a thread can end such a loop. One may yet
   do that, so these slices count as the work that they are on a device. */
static void count_spun_slice(void)
{
    if (pawl_cpu.threads && pawl_player_due_us == PAWL_NEVER_US && !pawl_injection_sources &&
        pawl_soft_watchdog_due_us == PAWL_NEVER_US && pawl_sim_threads.is_alarm_only_for_slices() &&
        ++pawl_spin.spun_slices > pawl_spin.work_limit / BLOCKS_PER_SPUN_SLICE) {
        pawl_fail(PAWL_FAULT_LIVELOCK, PAWL_SPINS_IN_TURN, NULL, NULL);
    }
}

void pawl_sim_wait_in_loop(void)
{
    count_spun_slice();
    const bool has_come = pawl_injection_sources && pawl_sim_fire();
    if (!has_come && !(pawl_sim_loop_may_wait() && pawl_sim_advance(PAWL_NEVER_US))) {
        pawl_spin.is_stuck = pawl_sim_trap_registers();
        if (!pawl_spin.is_stuck) {
            pawl_sim_spin_for_good();
        }
    }
}

void pawl_sim_start_probe(unsigned looks)
{
    pawl_spin.next_probe = 2 * pawl_spin.stretch;
    pawl_spin.probe.looks_left = looks;
    pawl_spin.probe.stack = NULL;
}

/* Whether the firmware is here for the third time in the same state. The cheap stack is compared
   first. "Here" is the loop's outermost frame, where no dead stack is in view. */
bool pawl_sim_state_repeats(const void *code, const void *stack)
{
    pawl_spin.probe.looks_left--;
    if ((uintptr_t)stack > (uintptr_t)pawl_spin.probe.stack) {
        pawl_spin.probe.code = code;
        pawl_spin.probe.stack = stack;
        pawl_spin.probe.stack_print = pawl_sim_stack_print(stack);
        pawl_spin.probe.matches = 0;
        return false;
    }
    if (code != pawl_spin.probe.code || stack != pawl_spin.probe.stack ||
        pawl_sim_stack_print(stack) != pawl_spin.probe.stack_print) {
        return false;
    }
    const uint64_t memory_print = pawl_sim_memory_print();
    if (pawl_spin.probe.matches++ == 0) {
        pawl_spin.probe.memory_print = memory_print;
        return false;
    }
    if (memory_print == pawl_spin.probe.memory_print) {
        return true;
    }
    /* Tasks that yield to each other take a few turns to come round. */
    if (pawl_spin.probe.matches > 8) {
        pawl_spin.probe.looks_left = 0;
    }
    return false;
}

/* Its frame holds all the registers that the firmware keeps across a call, and nothing else. */
PAWL_NOINLINE PAWL_SIM_JUMPED_TO void pawl_sim_spill_and_look(const void *code)
{
    __builtin_unwind_init();
    pawl_sim_look(code);
    __asm__ volatile(""); /* No tail call. */
}

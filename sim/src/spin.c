/* Gets the firmware out of busy-waits, deterministically.

   The compiler calls a hook in each basic block of the firmware. Every so many blocks the hook
   takes a look. If the firmware has not let time pass, a probe tests whether its whole state
   repeats: then it is waiting, and time jumps to whatever comes next. A loop that does not repeat
   is computing, which is free for a long while, and after that is paced like a real core. */
#include "sim.h"

#include <pawl/harness/player_link.h>
#include <pawl/harness/soft_watchdog.h>
#include <pawl/test.h>

enum {
    SLICE_BLOCKS = 1024,
    PROBE_BLOCKS = 512, /* Enough for three turns of a polling loop. */
    FREE_BLOCKS = 1000000,
    BLOCKS_PER_US = 32, /* About a Cortex-M33 at 150 MHz. */
    FIRING_GAP_BLOCKS = 48,
    NOTABLE_US = 5000,
};

/* The count of blocks, with the cost of printing, at which the stretch began. */
static uint64_t stretch_start;

static void refuel(void)
{
    uint64_t blocks = pawl_spin.probe.looks_left ? 1 : SLICE_BLOCKS;
    if (pawl_spin.next_firing > pawl_spin.blocks) {
        blocks = pawl_spin.next_firing - pawl_spin.blocks;
    }
    pawl_spin.fuel = pawl_spin.fuel_given = (int32_t)blocks - 1;
}

static void plan_firing(void)
{
    pawl_spin.next_firing =
        pawl_injection_sources ? pawl_spin.blocks + 1 + pawl_test_choose(FIRING_GAP_BLOCKS) : 0;
}

void pawl_sim_expect(pawl_firing firing, unsigned times)
{
    pawl_injection_add(firing, times);
    pawl_sim_count_blocks();
    plan_firing();
    refuel();
}

void pawl_sim_spin_start(void)
{
    pawl_spin.rested = true;
    refuel();
}

bool pawl_sim_fire(void)
{
    const uint32_t state = pawl_critical_enter();
    pawl_firing firing;
    const bool fires = pawl_sim.level != PAWL_SIM_HARDWARE_LEVEL && pawl_injection_take(&firing);
    if (fires) {
        pawl_sim_land(firing);
    }
    pawl_sim.masked = state;
    return fires;
}

static void begin_stretch(void)
{
    pawl_spin.rested = false;
    pawl_spin.stretch = 0;
    stretch_start = pawl_spin.blocks;
    pawl_spin.next_probe = SLICE_BLOCKS;
    pawl_spin.probe.looks_left = 0;
    pawl_spin.clock.reads = 0;
}

static bool takes_time(void)
{
    const uint64_t due_us = pawl_soft_watchdog_due_us;
    return pawl_spin.stretch > pawl_soft_watchdog_free_work(due_us, pawl_virtual.now_us,
                                                            BLOCKS_PER_US, FREE_BLOCKS) &&
           (due_us != PAWL_NEVER_US || pawl_sim_is_involved());
}

/* A scenario's times may then hold only here. */
static void tell_of_free_work(void)
{
    static bool has_told;
    if (!has_told && pawl_spin.has_steps && pawl_spin.stretch > NOTABLE_US * BLOCKS_PER_US) {
        has_told = true;
        pawl_link_tell(&(pawl_message){
            .kind = PAWL_MESSAGE_CAVEAT,
            .text = pawl_text_of("Code that would compute for over 5 ms on a chip took no time in "
                                 "this run; a search, or `--target qemu`, times it.")});
    }
}

static void pace_computation(void)
{
    if (pawl_spin.blocks - stretch_start >= pawl_spin.work_limit) {
        /* It has computed for so long that it must be waiting after all. */
        if (!pawl_sim_loop_may_wait()) {
            pawl_sim_give_up();
        }
        pawl_sim_wait_in_loop();
        pawl_spin.rested = false;
    } else if (takes_time()) {
        /* A step that only looks on must not make the slice cheaper. */
        const uint64_t end_us = pawl_virtual.now_us + SLICE_BLOCKS / BLOCKS_PER_US;
        do {
            pawl_sim_advance(end_us);
        } while (pawl_virtual.now_us < end_us && !pawl_sim.interrupt_due && !pawl_spin.rested);
    } else if (!pawl_spin.polled_input) {
        tell_of_free_work();
    }
    pawl_sim_forget_involvement();
}

static void judge(const void *code, const void *stack)
{
    if (pawl_spin.rested) {
        begin_stretch();
    } else if (!pawl_spin.probe.looks_left) {
        pace_computation();
        if (pawl_spin.stretch >= pawl_spin.next_probe) {
            pawl_sim_start_probe(PROBE_BLOCKS);
            pawl_spin.clock.last_reader = NULL;
        }
    } else if (pawl_sim_state_repeats(code, stack)) {
        begin_stretch();
        if (pawl_spin.clock.last_reader) {
            pawl_spin.clock.spinner = pawl_spin.clock.last_reader;
        } else {
            pawl_sim_wait_in_loop();
        }
    }
}

PAWL_NOINLINE void pawl_sim_look(const void *code)
{
    if (pawl_spin.is_stuck) {
        pawl_sim_spin_for_good();
    }
    pawl_sim_count_blocks();
    if (!pawl_spin.has_steps && pawl_spin.blocks >= pawl_spin.work_limit) {
        pawl_sim_give_up();
    }
    if (pawl_spin.watchdog.progress_due) {
        pawl_spin.watchdog.progress_due = false;
        pawl_player_progress();
    }

    /* A firing that must wait for its line stays planned, and the loop is judged meanwhile. */
    const bool firing_due = pawl_spin.next_firing && pawl_spin.next_firing <= pawl_spin.blocks;
    if (firing_due) {
        pawl_spin.fuel = pawl_spin.fuel_given = SLICE_BLOCKS;
    }
    if (firing_due && pawl_sim_fire()) {
        pawl_sim_count_blocks();
        pawl_spin.probe.looks_left = 0;
        plan_firing();
    } else {
        judge(code, (const void *)pawl_port_stack_pointer());
    }
    refuel();
    pawl_sim_admit_interrupts();
}

/* Firmware with threads links that of stack_limits.c instead. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler names it. */
__attribute__((weak)) void __sanitizer_cov_trace_pc(void)
{
    if (pawl_sim_burn_fuel()) {
        pawl_sim_spill_and_look(__builtin_return_address(0));
    }
}

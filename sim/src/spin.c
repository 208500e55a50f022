/* Gets the firmware out of busy-waits, deterministically.

   The compiler calls a hook in each basic block of the firmware. Every so many blocks the hook
   takes a look. If the firmware has not let time pass, a probe tests whether its whole state
   repeats: then it is waiting, and time jumps to whatever comes next. A loop that does not repeat
   is computing, which is free for a long while, and after that is paced like a real core. */
#include "sim.h"

#include <pawl/test.h>
#include <pawl/trace.h>
#include <pawl/wait.h>

enum {
    SLICE_BLOCKS = 1024,
    PROBE_BLOCKS = 512, /* Enough for three turns of a polling loop. */
    FREE_BLOCKS = 1000000,
    BLOCKS_PER_US = 32, /* About a Cortex-M33 at 150 MHz. */
    FIRING_GAP_BLOCKS = 48,
};

/* A sanitizer's constructors call the hook before the simulator has booted. */
pawl_sim_spin_state pawl_spin = {.fuel = INT32_MAX};

/* The count of blocks, with the cost of printing, at which the stretch began. */
static uint64_t stretch_start;

static void count_blocks(void)
{
    const uint64_t used = (uint64_t)(pawl_spin.fuel_given - pawl_spin.fuel);
    pawl_spin.blocks += used;
    pawl_spin.stretch += used;
    pawl_spin.fuel_given = pawl_spin.fuel;
}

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
        pawl_chance_sources ? pawl_spin.blocks + 1 + pawl_test_choose(FIRING_GAP_BLOCKS) : 0;
}

static void expect(pawl_firing firing, unsigned times)
{
    pawl_chance_add(firing, times);
    count_blocks();
    plan_firing();
    refuel();
}

void pawl_test_irq(unsigned line, unsigned times)
{
    expect((pawl_firing){.line = line}, times);
}

void pawl_test_event(void (*event)(void), unsigned times)
{
    PAWL_REQUIRE(event, "pawl_test_event needs a function");
    expect((pawl_firing){.event = event}, times);
}

void pawl_sim_spin_start(const pawl_setup *setup)
{
    pawl_spin.has_steps = setup->has_steps;
    pawl_spin.work_limit = setup->work_limit;
    pawl_spin.rested = true;
    refuel();
}

void pawl_harness_input_polled(void)
{
    pawl_spin.polled_input = true;
}

/* Whether anything from outside the running code bears on it. */
static bool is_involved(void)
{
    return pawl_spin.polled_input || pawl_spin.events_seen != pawl_trace.count ||
           pawl_sim_preemptible();
}

static void forget_involvement(void)
{
    pawl_spin.polled_input = false;
    pawl_spin.events_seen = pawl_trace.count;
}

static bool fire(void)
{
    const uint32_t state = pawl_critical_enter();
    const bool fired = pawl_sim_fire();
    pawl_sim.masked = state;
    return fired;
}

void pawl_sim_give_up(void)
{
    pawl_fail(PAWL_FAULT_LIVELOCK,
              pawl_spin.has_steps
                  ? "an endless loop, or more work than --work-limit allows"
                  : "main has not returned: an endless loop, or more work than --work-limit allows",
              NULL, NULL);
}

/* Under a scenario, a main that only loops has left the rest to its handlers, or is done. */
static bool may_loop_for_good(void)
{
    return pawl_spin.has_steps && !pawl_sim.masked && !pawl_port_in_handler() &&
           !pawl_task_stack_top;
}

void pawl_sim_wait_in_loop(void)
{
    if (fire()) {
        return;
    }
    if (!(is_involved() || may_loop_for_good()) || !pawl_sim_advance(PAWL_NEVER_US)) {
        pawl_fail(PAWL_FAULT_LIVELOCK, "the firmware spins in a loop that nothing can end", NULL,
                  NULL);
    }
}

static void start_probe(void)
{
    pawl_spin.next_probe = 2 * pawl_spin.stretch;
    pawl_spin.probe.looks_left = PROBE_BLOCKS;
    pawl_spin.probe.stack = NULL;
    pawl_spin.clock.last_reader = NULL;
    forget_involvement();
}

/* Whether the firmware is here for the third time in the same state. The cheap stack is compared
   first. "Here" is the loop's outermost frame, where no dead stack is in view. */
static bool state_repeats(const void *code, const void *stack)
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

static void begin_stretch(void)
{
    pawl_spin.rested = false;
    pawl_spin.stretch = 0;
    stretch_start = pawl_spin.blocks;
    pawl_spin.next_probe = SLICE_BLOCKS;
    pawl_spin.probe.looks_left = 0;
    pawl_spin.clock.reads = 0;
}

static void pace_computation(void)
{
    if (pawl_spin.blocks - stretch_start >= pawl_spin.work_limit) {
        /* It has computed for so long that it must be waiting after all. */
        if (!is_involved() && !may_loop_for_good()) {
            pawl_sim_give_up();
        }
        pawl_sim_wait_in_loop();
        pawl_spin.rested = false;
    } else if (pawl_spin.stretch > FREE_BLOCKS && is_involved()) {
        pawl_sim_advance(pawl_sim.now_us + SLICE_BLOCKS / BLOCKS_PER_US);
    }
    forget_involvement();
}

static void judge(const void *code, const void *stack)
{
    if (pawl_spin.rested) {
        begin_stretch();
    } else if (!pawl_spin.probe.looks_left) {
        pace_computation();
        if (pawl_spin.stretch >= pawl_spin.next_probe) {
            start_probe();
        }
    } else if (state_repeats(code, stack)) {
        begin_stretch();
        if (pawl_spin.clock.last_reader) {
            pawl_spin.clock.spinner = pawl_spin.clock.last_reader;
        } else {
            pawl_sim_wait_in_loop();
        }
    }
}

__attribute__((noinline)) static void look(const void *code)
{
    count_blocks();
    if (!pawl_spin.has_steps && pawl_spin.blocks >= pawl_spin.work_limit) {
        pawl_sim_give_up();
    }
    if (pawl_spin.progress_due) {
        pawl_spin.progress_due = false;
        pawl_player_progress();
    }

    /* A firing that must wait for its line stays planned, and the loop is judged meanwhile. */
    const bool firing_due = pawl_spin.next_firing && pawl_spin.next_firing <= pawl_spin.blocks;
    if (firing_due) {
        pawl_spin.fuel = pawl_spin.fuel_given = SLICE_BLOCKS;
    }
    if (firing_due && fire()) {
        count_blocks();
        pawl_spin.probe.looks_left = 0;
        plan_firing();
    } else {
        judge(code, (const void *)pawl_port_stack_pointer());
    }
    refuel();
    pawl_critical_exit(pawl_sim.masked);
}

/* Its frame holds all the registers that the firmware keeps across a call, and nothing else. */
__attribute__((noinline)) static void spill_registers_and_look(const void *code)
{
    __builtin_unwind_init();
    look(code);
    __asm__ volatile(""); /* No tail call. */
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler names it. */
void __sanitizer_cov_trace_pc(void)
{
    if (__builtin_expect(--pawl_spin.fuel < 0, false)) {
        spill_registers_and_look(__builtin_return_address(0));
    }
}

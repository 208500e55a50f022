/* What the parts of the simulator share. It is linked into the firmware's own executable, and runs
   only when the firmware calls it or one of its hooks. */
#pragma once

#include <pawl/harness.h>
#include <pawl/port.h>

/* ---- nvic.c ---- */

/* The port's own interrupts. */
typedef enum {
    PAWL_SIM_ALARM = 1,
    PAWL_SIM_PINS = 2,
    PAWL_SIM_UART_RECEIVE = 4,
    PAWL_SIM_UART_TRANSMIT = 8,
} pawl_sim_device;

/* Makes it pending. It is taken at the next unmask. */
static inline void pawl_sim_raise(pawl_sim_device device)
{
    pawl_sim.pending_devices |= device;
    if (pawl_sim.level < PAWL_IRQ_PRIORITY_MAX) {
        pawl_sim.interrupt_due = true;
    }
}

/* Lets one firing of <pawl/test.h> come, if any can. Call it masked. */
bool pawl_sim_fire(void);

/* Whether a handler of the firmware's, or its modelled hardware, could preempt the running code. */
bool pawl_sim_preemptible(void);

/* ---- clock.c ---- */

extern pawl_activity pawl_sim_activity;

/* Moves time to the next thing that is due, and makes that happen; or else to `limit_us`. Returns
   false if there is no limit and nothing will ever be due. */
bool pawl_sim_advance(uint64_t limit_us);

/* ---- spin.c ---- */

/* Fingerprints leave this out, as it changes even while the firmware's state does not. */
typedef struct {
    int32_t fuel; /* Blocks to go until the next look. */
    int32_t fuel_given;
    bool rested;       /* The firmware let time pass since the last look. */
    bool polled_input; /* Likewise, it read a pin, the UART or the clock. */
    bool has_steps;
    volatile bool progress_due;
    uint64_t blocks;
    uint64_t steps; /* Times that the player has run. */
    uint64_t work_limit;
    uint64_t stretch; /* Blocks since it last let time pass. */
    uint64_t next_probe;
    uint64_t next_firing;
    size_t events_seen;
    struct {
        unsigned looks_left;
        unsigned matches;
        const void *code;
        const void *stack;
        uint64_t stack_print;
        uint64_t memory_print;
    } probe;
    struct {
        const void *last_reader;
        const void *spinner; /* Time moves when this code reads the clock. */
        unsigned reads;
    } clock;
    struct {
        uint64_t ticks;
        uint64_t progress;
        uint64_t progress_tick;
    } watchdog;
} pawl_sim_spin_state;

extern pawl_sim_spin_state pawl_spin;

void pawl_sim_spin_start(const pawl_setup *setup);

/* The firmware is in a loop that only the outside world can end: moves on to that, or fails. */
void pawl_sim_wait_in_loop(void);

/* Fails the firmware for having used up the work that a run may do. */
_Noreturn void pawl_sim_give_up(void);

/* ---- fingerprint.c ---- */

void pawl_sim_fingerprint_start(const void *stack_top);
uint64_t pawl_sim_stack_print(const void *stack);
uint64_t pawl_sim_memory_print(void);

/* ---- console.c, crash.c, watchdog.c ---- */

void pawl_sim_console_start(void);
void pawl_sim_crash_start(void);
void pawl_sim_watchdog_start(void);

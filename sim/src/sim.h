/* What the parts of the simulator share. It is linked into the firmware's own executable, and runs
   only when the firmware calls it or one of its hooks. */
#pragma once

#include <pawl/harness/harness.h>
#include <pawl/port/scheduler.h>

/* ---- spin.c ---- */

/* Lands one of the firings that the firmware has declared. Returns false if none is left. */
bool pawl_sim_fire(void);

void pawl_sim_spin_start(void);
void pawl_sim_expect(pawl_firing firing, unsigned times);

/* The hook in a basic block has run out of fuel. */
void pawl_sim_look(const void *code);

/* ---- nvic.c ---- */

enum { PAWL_SIM_HARDWARE_LEVEL = UINT8_MAX };

/* Takes those that are due, unless the firmware has masked them. */
#define pawl_sim_admit_interrupts() pawl_critical_exit(pawl_sim.masked)

/* Pends the line, or steps the hardware. No handler runs yet. */
void pawl_sim_land(pawl_firing firing);

/* Whether the line would preempt the running code at once. */
bool pawl_sim_would_take(unsigned line);

/* The rest is for CMSIS. */
typedef struct {
    bool is_pending, is_enabled, is_active;
    uint8_t priority;
    void (*handler)(void);
} pawl_sim_line_state;

pawl_sim_line_state pawl_sim_line(unsigned line);
void pawl_sim_unpend(unsigned line);
void pawl_sim_set_vector(unsigned line, void (*handler)(void));
void pawl_sim_set_priority(unsigned line, uint8_t priority);

/* AIRCR's PRIGROUP, and BASEPRI. A switch of threads lies below every line, so any BASEPRI masks
   it. */
typedef struct {
    uint8_t grouping, base_priority;
} pawl_sim_masks;

pawl_sim_masks pawl_sim_get_masks(void);
void pawl_sim_set_masks(pawl_sim_masks masks);

/* The line whose handler runs, or -1. */
int pawl_sim_running_line(void);

/* What the start and the end of a handler set: the event register, and a lost reservation. */
enum { PAWL_SIM_EVENT = 1, PAWL_SIM_NO_RESERVATION = 2 };
extern uint8_t pawl_sim_handler_flags;

/* Whether a handler of the firmware's, its modelled hardware or a thread could preempt the running
   code. */
bool pawl_sim_preemptible(void);

/* threads.c sets these, so that firmware without threads links none of it. */
typedef struct {
    void (*switch_threads)(void);
    void (*rotate)(void);
    bool (*is_alarm_only_for_slices)(void);
    uint64_t (*print_other_stacks)(uint64_t (*digest)(uintptr_t start, uintptr_t end));
} pawl_sim_thread_hooks;

extern pawl_sim_thread_hooks pawl_sim_threads;

/* A new thread ends the switch that led to it. */
void pawl_sim_switched(void);

/* Whether a switch would come at once if it were asked for, and none is on its way. */
bool pawl_sim_would_switch(void);

/* ---- stacks.c ---- */

/* The host's frames are far larger than a device's, and handlers nest on a thread's stack here. */
enum { PAWL_SIM_STACK_SIZE = 1 << 20 };

/* In 32 bits a larger one would leave room for too few threads. */
enum { PAWL_SIM_GUARD_SIZE = sizeof(void *) == 4 ? 64 << 10 : 1 << 20 };

/* A stack for a thread that is about to start: the one that it had before, unless that is null. */
char *pawl_sim_stack_renew(char *stack);

/* ---- stack_limits.c ---- */

/* It lies just above a thread's stack, out of the fingerprints' sight. */
typedef struct {
    size_t size; /* That the firmware gave the thread. */
    /* For each depth in steps of PAWL_SIM_DEPTH_STEP, whether the thread is known to fit there. */
    bool fits[];
} pawl_sim_stack_limit;

enum {
    PAWL_SIM_DEPTH_STEP = 16,
    PAWL_SIM_LIMIT_SIZE = sizeof(pawl_sim_stack_limit) + PAWL_SIM_STACK_SIZE / PAWL_SIM_DEPTH_STEP,
};

/* Holds a thread that is about to start to so many bytes; for 0, to the same as before. */
void pawl_sim_limit_stack(const pawl_thread *thread, size_t size);

/* The thread runs from now on. */
void pawl_sim_watch_stack(const pawl_thread *thread);

/* ---- sanitizers.c ---- */

/* The sum of the digests of the blocks in ASan's heap. Null without --sanitize. */
__attribute__((weak))
uint64_t pawl_sim_sanitizer_heap_print(uint64_t (*digest)(uintptr_t start, uintptr_t end));

/* ---- clock.c ---- */

extern pawl_activity pawl_sim_activity;

/* pawl_virtual_advance, in view of whoever watches. */
bool pawl_sim_advance(uint64_t limit_us);

/* ---- watch.c and pause.c ---- */

/* Fingerprints leave this out, so that being watched changes no run. */
typedef struct {
    bool is_on;
    bool tells_events; /* In the player's stead. */
    uint64_t start_us;
    uint64_t events;
    uintptr_t busy;                /* Who last spent time; 0 for nobody. */
    pawl_pause_condition pause_at; /* By the firmware's clock. */
} pawl_sim_watch_state;

extern pawl_sim_watch_state pawl_sim_watch;

void pawl_sim_watch_start(const pawl_setup *setup);

/* Comes before time moves, at most to `limit_us`. */
void pawl_sim_watch_clock(uint64_t limit_us);

void pawl_sim_pause(pawl_pause_cause cause, uint64_t next_us);

/* ---- waits.c ---- */

/* Fingerprints leave this out, as it changes even while the firmware's state does not. */
typedef struct {
    int32_t fuel; /* Blocks to go until the next look. */
    int32_t fuel_given;
    bool rested;       /* The firmware let time pass since the last look. */
    bool polled_input; /* Likewise, it read a pin, the UART or the clock. */
    bool has_steps;
    bool is_stuck; /* It runs on for a while, only to show what it waits on. */
    uint64_t blocks;
    uint64_t steps; /* Times that the player has run. */
    uint64_t work_limit;
    uint64_t spun_slices; /* Spent in a loop, with nothing due but their end. */
    uint64_t stretch;     /* Blocks since it last let time pass. */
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
        volatile uint64_t ticks;
        volatile bool progress_due;
        uint64_t progress;
        uint64_t progress_tick;
    } watchdog;
} pawl_sim_spin_state;

extern pawl_sim_spin_state pawl_spin;

void pawl_sim_count_blocks(void);

/* Whether anything from outside the running code has borne on it since that was last forgotten. */
bool pawl_sim_is_involved(void);
void pawl_sim_forget_involvement(void);

/* Whether a loop here may wait for time to pass. */
bool pawl_sim_loop_may_wait(void);

/* A probe looks at so many blocks, for a state that repeats. */
void pawl_sim_start_probe(unsigned looks);
bool pawl_sim_state_repeats(const void *code, const void *stack);

/* With its argument in a register the hook can jump there, and needs no frame. */
#ifdef __i386__
#define PAWL_SIM_JUMPED_TO __attribute__((regparm(1)))
#else
#define PAWL_SIM_JUMPED_TO
#endif

/* Calls pawl_sim_look with the firmware's registers on the stack. */
PAWL_SIM_JUMPED_TO void pawl_sim_spill_and_look(const void *code);

/* Counts a block. Returns whether it is time to look. */
static inline bool pawl_sim_burn_fuel(void)
{
    return PAWL_UNLIKELY(--pawl_spin.fuel < 0);
}

/* The firmware is in a loop that only the outside world can end: moves on to that, or fails. */
void pawl_sim_wait_in_loop(void);

_Noreturn void pawl_sim_spin_for_good(void);

/* Fails the firmware for having used up the work that a run may do. */
_Noreturn void pawl_sim_give_up(void);

/* ---- fingerprint.c ---- */

/* The simulator's own work leaves counts below the stack pointer. In the gaps of the next frames
   they would make a loop that waits look like one that works. */
void pawl_sim_wipe_dead_stack(void);

void pawl_sim_fingerprint_start(void);
uint64_t pawl_sim_stack_print(const void *stack);
uint64_t pawl_sim_memory_print(void);

/* ---- thread_locals.c ---- */

typedef struct {
    char *live; /* The running thread's. */
    size_t size;
    const char *image; /* What they start as. The rest starts as zero. */
    size_t image_size;
} pawl_sim_locals;

pawl_sim_locals pawl_sim_find_locals(void);

/* ---- registers.c ---- */

enum { PAWL_SIM_REGISTER_PAGES_MAX = 256 };

typedef struct {
    uintptr_t pages[PAWL_SIM_REGISTER_PAGES_MAX];
    size_t count;
} pawl_sim_register_pages;

extern pawl_sim_register_pages pawl_sim_registers;

void pawl_sim_registers_start(void);

/* For an address that has faulted. Returns whether it is a register, which now has memory. */
bool pawl_sim_back_register(uintptr_t address);

/* The firmware is in a loop that nothing can end. Returns true if it may be waiting on a register.
   Its next access to one then fails it, with the address. */
bool pawl_sim_trap_registers(void);

/* ---- console.c ---- */

void pawl_sim_console_start(void);

/* ---- boot.c, crash.c, watchdog.c ---- */

enum { PAWL_SIM_LINK_FD = 3 };

extern uintptr_t pawl_sim_stack_top; /* Of the running thread. */

/* Whether main returned or exit was called, the firmware is over; the steps may not be. */
_Noreturn void pawl_sim_exit(int status);

/* For the harness, since _exit is the firmware's. */
_Noreturn void pawl_sim_end_process(int status);

void pawl_sim_crash_start(void);
void pawl_sim_watchdog_start(void);

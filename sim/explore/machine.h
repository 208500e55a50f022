/* The firmware and its simulator as a machine that the search drives. It runs on stacks of its own
   up to the next stop, where the search picks a move, saves it or takes it back. */
#pragma once

#include "../src/sim.h"
#include "host.h"
#include "memory.h"
#include "sharing.h"

#include <pawl/trace.h>

typedef enum {
    PAWL_STOP_ACCESS,   /* Before something that an interruption could bear on. */
    PAWL_STOP_LINES,    /* Likewise, where it also matters which lines are pending. */
    PAWL_STOP_IDLE,     /* The firmware waits for the outside world. */
    PAWL_STOP_MOMENT,   /* Time may pass up to a firing: see moments.h. */
    PAWL_STOP_CHOICE,   /* pawl_test_choose */
    PAWL_STOP_SPIN,     /* A loop seems to wait for something that can still come. */
    PAWL_STOP_OVERWORK, /* The schedule has used up the work that it may do. */
    PAWL_STOP_END,
    PAWL_STOP_TRIAL, /* The machine's own: see pawl_machine_try. */
} pawl_stop;

enum { PAWL_MOMENT_UNUSED, PAWL_MOMENT_REACHED, PAWL_MOMENT_USED };

/* Where a schedule stands, beyond what is in the firmware's memory. */
typedef struct {
    /* These bear on the future, and so count in digests. */
    uint64_t choices;       /* At a choice: how many there are. */
    uint64_t stalled_us;    /* Since the firmware last waited. */
    uint64_t turns;         /* Of a loop that is known not to end by itself. */
    uint64_t script_offset; /* Of the player's next steps. */
    uint64_t slighted_step; /* The last to judge while a firing was held back, from 1; or 0. */
    uint64_t serial_digest;
    uint32_t give_backs; /* Since the firmware last waited: see equals.c. */
    bool has_rotated;
    uint8_t moment;

    uint32_t preemptions;
    uint64_t steps;
    uint64_t waits;          /* Sleeps, and alarms that came instead. */
    uint64_t blocks_at_rest; /* When it last waited or was disturbed. */
    uint64_t serial_size;
    uintptr_t stack_bottom, frame_top; /* The running context's own stack lies between these. */
    uint64_t lap_print;                /* Of memory, at an earlier give-back. */
    uint64_t rotated_step;             /* At which the last rotation was complete. */
    uint64_t preempted;                /* A bit for each thread that has not given way itself. */
    uint8_t thread, last_thread;       /* By the order of their first starts; main is 0. */
    pawl_standing among_threads;       /* Zero until there are any. */
    uint8_t futile_laps;
    bool is_rotating, is_unhooked;
    bool has_waited;
    bool is_overworked;
    bool is_over;     /* The verdict is being told. */
    bool in_hardware; /* Modelled hardware or the player runs, and nothing can preempt it. */
} pawl_course;

typedef struct {
    pawl_course course;
    pawl_stop stop;
    pawl_move move; /* The answer to the last stop. */
    bool has_failed;
    uint64_t verdict; /* A digest of its kind. */

    bool runs_firmware; /* Not before main, and not while the search runs. */
    uint8_t trial;
    void *stack_pointer;

    /* The search sets these. Contested steps are stops, and so is the step `forced`. But none is
       before the step `quiet_until`, unless the search `listens` and something could come. */
    uint64_t forced;
    uint64_t quiet_until;
    bool listens;
    uint32_t forced_wait; /* If that step is a wait between accesses: see pawl_loops_context. */

    /* No schedule is offered more. If that leaves a move out, this is set. */
    uint64_t preemptions_allowed;
    bool *has_withheld;
} pawl_machine_state;

extern pawl_machine_state pawl_machine;

typedef struct {
    pawl_memory_mark memory;
    pawl_course course;
    pawl_stop stop;
    void *stack_pointer;
    size_t stack_image;
    int error_number;
    char spin[offsetof(pawl_sim_spin_state, watchdog)];
    char trace[offsetof(pawl_trace_log, latest)];
} pawl_snapshot;

/* ---- For the search ---- */

/* Leaves the machine at its first stop, before main. */
void pawl_machine_start(int (*main)(int, char **), char **arguments);

pawl_stop pawl_machine_run(pawl_move_kind kind, uint32_t argument);

/* Equal for two states with the same future. */
uint64_t pawl_machine_digest(void);

/* Of its memory alone, without its stacks. */
uint64_t pawl_machine_memory_digest(void);

/* Snapshots nest. Only the innermost can be restored, or dropped straight after that. */
void pawl_machine_save(pawl_snapshot *snapshot);
void pawl_machine_restore(const pawl_snapshot *snapshot);
void pawl_machine_drop(const pawl_snapshot *snapshot);

/* ---- On the firmware's stack ---- */

/* The answer is then in `pawl_machine.move`. */
void pawl_machine_stop(pawl_stop stop);

/* Like fork: returns each number from PAWL_TRIALS down to 1 in a trial, which lasts up to the next
   stop, and then 0 as if the trials had never been. */
enum { PAWL_TRIALS = 2 };
unsigned pawl_machine_try(void);

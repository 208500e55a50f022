/* The CPU, its board and the step player as one machine, which runs from one stop to the next. Its
   parts share this header; the search sees only subject.h, and a board only board.h. */
#pragma once

#include "machine/board.h"
#include "machine/cpu.h"
#include "search/subject.h"

#include <pawl/harness/harness.h>

/* Stops that never leave the machine: a loop has run for long enough to be examined; and it is
   time to look for what hangs. */
#define STOP_LONG ((stop_kind)(STOP_END + 1))
#define STOP_CLOSING ((stop_kind)(STOP_END + 2))

typedef enum {
    MACHINE_RUNS,
    MACHINE_WORKS, /* It stands behind a call of pawl_work. */
    MACHINE_SPINS, /* In a loop that only the outside world can end. */
    MACHINE_IN_WFI,
    MACHINE_IN_WFE,
    MACHINE_EXITED,
} machine_activity;

/* One firing of a schedule may come at a moment within a sleep. */
enum { MOMENT_UNUSED, MOMENT_REACHED, MOMENT_USED };

/* One stimulus of a schedule may give up its stated time. Steps count if it keeps to its range, so
   such a state must not merge with the others. */
enum { STIMULI_ON_TIME, STIMULUS_LOOSE, STIMULUS_MOVED, STIMULUS_IN_RANGE };

/* Where a schedule stands, beyond the CPU, the board and the player. */
typedef struct {
    uint64_t stalled_us;    /* Since the firmware last waited. */
    uint64_t output_digest; /* Of all that the steps could yet judge. */
    uint32_t script_offset; /* Of the player's next steps. */
    uint32_t starved_step;  /* The last to judge while a firing was held back, from 1; or 0. */
    uint32_t choices;       /* At a choice: how many there are. */
    uint32_t loop_turns;    /* Of a loop that is known not to end by itself. */
    uint32_t clock_spinner; /* Time moves when this code reads the clock. */
    uint16_t give_backs;    /* Since the firmware last waited: see rotation.c. */
    uint8_t activity;
    uint8_t suspended_activity; /* While modelled hardware runs. */
    uint8_t stop;
    uint8_t moment;
    bool sees_pending; /* At a point: it matters which lines are pending. */
    bool has_waited;
    bool has_rotated;
    bool ignores_choices;
    bool has_closed;
    bool lags;   /* Time passes before the next reading of the clock. */
    bool drifts; /* Each sleep ends late. */
    uint8_t stimuli;
    uint8_t early_ranges; /* Of delays, that have ended before their longest time. */
    uint8_t unused[5];
} machine_state;

enum { WOKEN_BY_OTHER, WOKEN_BY_FIRING, WOKEN_BY_STIMULUS };

enum { LOOK_FOR_LOOPS, LOOK_FOR_PACE, LOOK_FOR_BOARD, LOOK_FOR_TICKS, LOOK_FOR_GDB, LOOK_KINDS };

/* What is saved with that, and tells no states apart. */
typedef struct {
    uint64_t look_steps[LOOK_KINDS];
    uint64_t output_size;
    uint64_t still_step;  /* From which on no time has passed. */
    uint64_t woken_step;  /* At which the last sleep ended, until a handler has started. */
    uint64_t range_us[2]; /* Between which the loose stimulus may come; or zeros. */
    uint64_t spun_slices; /* Waits that were loops under round robin, since any other. */
    uint32_t thread;      /* The address of the one that runs; 0 until there are any. */
    uint32_t main_thread;
    uint32_t clock_reads;  /* Since the firmware last waited. */
    uint8_t resumed_waits; /* Since time last passed. */
    bool has_read_clock;   /* Since the last stop, */
    bool had_read_clock;   /* or just before it. */
    uint8_t woken_by;
    uint64_t offered; /* The kind of the last move that this point offers; or MOVE_NONE. */
} machine_counts;

extern machine_state machine;
extern machine_counts machine_history;

/* What stays the same for the whole process. */
typedef struct {
    search_job *job; /* A plain run has an empty one. */
    const pawl_setup *setup;
    const subject_rules *rules;
    subject_omissions *omitted;
    bool is_searched; /* Or replayed. */
    bool has_booted;
} machine_settings;

extern machine_settings machine_given;

static inline bool machine_is_replay(void)
{
    return machine_given.job->order.mode == JOB_REPLAY;
}

/* ---- machine.c ---- */

/* Runs the firmware from reset up to main. */
void machine_boot(void);

/* Runs up to the next stop, or to the schedule's end. It first calls `begin`, unless that is null,
   which may return true for a stop of its own. */
void machine_run(bool (*begin)(void));

/* Notes a stop, and returns true. */
bool machine_stop(stop_kind stop);

void machine_plan_look(unsigned kind, uint64_t step, uint32_t pc);

/* The firings that are owed are about to change. */
void machine_touch_injection(void);

/* Calls a function of the firmware's, and takes back all that it did. Its second argument is room
   for `size` bytes of `result`. Returns false if it failed. */
bool machine_inspect(uint32_t function, uint32_t argument, void *result, size_t size);

/* The same with a third argument. */
bool machine_inspect_nth(uint32_t function, uint32_t argument, uint32_t index, void *result,
                         size_t size);

/* Starts a function of the firmware's as modelled hardware. */
void machine_call_hardware(uint32_t function);

/* Whether modelled hardware runs, which nothing can preempt. */
bool machine_is_in_hardware(void);

/* ---- idle.c: these return true at a stop ---- */

bool idle_wait(void);
bool idle_work(void);
bool idle_stop_overworked(void);
bool idle_answer_moment(uint32_t place);
void idle_answer(move_kind kind, uint32_t argument);

/* When the hardware or the player is next due. */
uint64_t idle_due_us(void);

/* At STOP_CLOSING. */
bool idle_answer_closing(void);

/* Whether the present step may be waiting for a firing that this schedule held back. Its failure is
   then the schedule's doing, and no finding. */
bool idle_has_starved_step(void);

/* ---- busy.c ---- */

/* board_advance, in view of whoever watches. */
bool machine_advance(uint64_t limit_us);

/* ---- calls.c ---- */

bool calls_serve(void);

/* What three of the calls do, for firmware that makes none. The first returns true, for its stop.
 */
bool calls_begin_run(void);
void calls_expect(pawl_firing firing, unsigned times);
void calls_exit(int status);

void calls_answer_choice(uint32_t value);

/* ---- moves.c ---- */

bool moves_can_fire(void);

/* Whether the firmware may sleep on, but for the horizon. */
bool moves_are_hastened(void);

bool moves_are_possible(void);
void moves_go_on(void);
void moves_fire(unsigned source);
void moves_stall(void);

/* From now on the steps allow for as much as running code may be late. */
void moves_allow_lateness(void);

/* The next step reads a counter that wraps. It matters how late even a first reading is. */
void moves_expect_clock_read(void);

/* The firmware is about to read the clock. */
void moves_note_clock_read(void);

/* It waits or works, or a handler ends. The next reading expects time to have passed anyway. */
void moves_forget_clock_read(void);

/* ---- stimuli.c ---- */

/* When the next stimulus is due by the firmware's clock, if only delays come first; or never. */
uint64_t stimuli_find_next(subject_stimulus *next);

/* Whether the scenario could go on now, with MOVE_PROCEED. */
bool stimuli_can_proceed(void);

void stimuli_loosen(void);
void stimuli_proceed(void);

/* ---- subject.c ---- */

/* Makes the move at this stop, and runs to the next, which may be one of the machine's own. */
void machine_move(move_kind kind, uint32_t argument);

/* ---- timeless.c ---- */

/* Before main: moves the clock to where no other data is likely to look like a time. */
void timeless_mark_clock(void);
bool timeless_is_marked(void);

/* One that does not bear the mark is made up. */
void timeless_note_deadline(uint64_t deadline_us);

/* ---- timers.c ---- */

void timers_start(void);

/* A stimulus has just come; and a sleep has just ended. */
void timers_note_stimulus(void);
void timers_note_wake(void);

/* ---- play.c ---- */

_Noreturn void play(void);

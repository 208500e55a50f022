/* A loop whose whole state repeats is a wait, and time jumps to whatever comes next. Probes look
   for that at ever longer intervals since the firmware last rested.

   A loop that counts never repeats. In a plain run it is computing: free for a long while, and
   after that paced like a real core. A search must know whether it ends, and asks endless.h. */
#include "loops.h"

#include "endless.h"
#include "link.h"
#include "machine.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "pace.h"
#include "polling.h"
#include "rotation.h"
#include "support/process.h"
#include "tasks.h"
#include "uptime.h"

#include <glib.h>
#include <pawl/harness/soft_watchdog.h>

/* In steps. */
enum {
    FIRST_PROBE = 128,
    STEPS_PER_VISIT = 512,
    STEPS_TO_UNMASK = 4096,
    FIRST_EXAMINATION = 1 << 15,
    LOOK_INTERVAL_MAX = 1 << 22,
    FREE_STEPS = 5000000,
    STEPS_PER_US = 150,
    PACE_US = 32,
};

/* A loop that counts as it polls the clock never repeats its state, so only its length shows it. */
enum { READS_THAT_MAKE_A_SPIN = 100000 };

static struct {
    uint64_t first_step; /* Of main. */
    uint64_t rest_step;
    uint64_t next_probe, next_examination; /* In steps since then. */
    uint64_t ram_digest, digest;           /* Of the probe's place; the second is 0 at first. */
    uint64_t unmask_deadline;              /* Of a look for where a loop unmasks; 0 before that. */
    uint32_t visits_left;
    uint32_t clock_reader; /* The last since the probe began, or 0. */
    uint32_t clock_reads;
    uint32_t is_involved;
    uint32_t last_wait; /* Of a foreign image: the instruction at which it last spun. */
    uint32_t seeks_last_wait;
} loops;

void loops_start(void)
{
    state_add_history(&loops, sizeof loops);
}

static uint64_t stretch(void)
{
    return cpu_history.step - loops.rest_step;
}

/* A scenario ends by itself, so only its firmware's loops are bounded. */
static uint64_t last_step(void)
{
    return (subject.has_steps ? loops.rest_step : loops.first_step) +
           MIN(machine_given.setup->work_limit, UINT64_MAX / 2);
}

static uint64_t free_steps(void)
{
    return pawl_soft_watchdog_free_work(board_watchdog_us(), board_now_us(), STEPS_PER_US,
                                        FREE_STEPS);
}

static bool is_paced(void)
{
    return !machine_given.is_searched && !board_slack_us() && stretch() >= free_steps();
}

static void plan_look(uint32_t pc)
{
    const uint64_t next = machine_given.is_searched  ? MIN(loops.next_probe, loops.next_examination)
                          : stretch() < free_steps() ? MIN(loops.next_probe, free_steps())
                                                     : loops.next_probe;
    const uint64_t interval = is_paced() ? PACE_US * STEPS_PER_US : LOOK_INTERVAL_MAX;
    machine_plan_look(LOOK_FOR_LOOPS,
                      MIN(MIN(loops.rest_step + next, cpu_history.step + interval), last_step()),
                      pc);
}

void loops_rest(void)
{
    loops.rest_step = cpu_history.step;
    loops.next_probe = FIRST_PROBE;
    loops.next_examination = FIRST_EXAMINATION;
    loops.clock_reads = 0;
    loops.unmask_deadline = 0;
    machine.loop_turns = 0;
    loops.seeks_last_wait = loops.last_wait;
    machine_plan_look(LOOK_FOR_LOOPS, MIN(cpu_history.step + FIRST_PROBE, last_step()),
                      loops.last_wait);
}

void machine_excuse_work(void)
{
    if (subject.has_steps) {
        loops_rest();
    }
}

void loops_wake(void)
{
    machine.clock_spinner = loops.clock_reader = 0;
    loops_rest();
}

void loops_restart(void)
{
    loops.is_involved = false;
    loops.clock_reader = 0;
    loops_rest();
}

void loops_begin(void)
{
    loops.first_step = cpu_history.step;
    loops_restart();
}

void loops_doubt(void)
{
    plan_look(0);
}

/* ---- What bears on a loop ---- */

void loops_note_involvement(void)
{
    loops.is_involved = true;
}

void pawl_harness_input_polled(void)
{
    loops.is_involved = true;
}

/* Only the read that spins moves the clock, so code after the loop sees the time at which it ended.
 */
void machine_read_clock(void)
{
    moves_note_clock_read();
    loops.clock_reader = cpu.pc + (cpu_caller() << 1);
    uptime_note_reading();
    if (loops.clock_reader == machine.clock_spinner) {
        loops_rest();
        machine_advance(board_now_us() + 1);
    } else if (++loops.clock_reads >= READS_THAT_MAKE_A_SPIN) {
        machine.clock_spinner = loops.clock_reader;
    }
}

static bool is_involved(void)
{
    return loops.is_involved || pawl_injection_sources || systick_due_us() != PAWL_NEVER_US ||
           nvic_would_take_any(board.first_line, board.line_count) ||
           (tasks_have_threads() && !cpu.vector && !cpu.primask);
}

/* A real chip's DMA, or a handler of its drivers, may end a loop that looks only at RAM. */
static bool drivers_can_end_loop(void)
{
    return board_slack_us() && !cpu.primask && board_due_us() != PAWL_NEVER_US;
}

/* Under a scenario, a main that only loops has left the rest to its handlers, or is done. */
bool loops_may_wait(void)
{
    return is_involved() ||
           (subject.has_steps ? !cpu.primask && !cpu.vector && !tasks_are_being_run()
                              : drivers_can_end_loop());
}

/* Whether the loop reads the clock, and its reads do not move the clock yet. */
static bool waits_for_still_clock(void)
{
    return loops.clock_reader && loops.clock_reader != machine.clock_spinner;
}

static bool world_can_end_loop(void)
{
    return moves_can_fire() || waits_for_still_clock() ||
           (idle_due_us() != PAWL_NEVER_US && loops_may_wait());
}

bool loops_can_end(void)
{
    return !machine_is_in_hardware() && (world_can_end_loop() || rotation_may_give_back(false));
}

void loops_fail(void)
{
    machine_given.job->progress.grounds.has_run_out = !cpu.vector && !cpu.primask;
    machine_fail(PAWL_FAULT_LIVELOCK, polling_explain_loop(PAWL_SPINS_FOR_GOOD));
}

void loops_wait(void)
{
    const bool gives_back = rotation_may_give_back(world_can_end_loop());
    cpu_disturb();
    if (gives_back) {
        rotation_give_back();
        loops_restart();
    } else if (waits_for_still_clock()) {
        machine.clock_spinner = loops.clock_reader;
        loops_rest();
    } else if (!machine_given.is_searched && !loops_may_wait() && drivers_can_end_loop() &&
               cpu_history.step < last_step()) {
        loops_doubt(); /* It runs on and takes time, for the steps must not pass a stuck task. */
    } else {
        machine.activity = MACHINE_SPINS;
        loops.last_wait = machine_is_foreign() ? cpu.pc : 0;
        return;
    }
    /* The search passes over a loop's points, but what follows is new to it. */
    cpu_stops.forced = cpu_history.step;
    cpu_attend();
}

/* ---- Probes ---- */

static void begin_probe(void)
{
    loops.next_probe = loops.seeks_last_wait ? MAX(2 * stretch(), FIRST_PROBE) : 2 * stretch();
    loops.seeks_last_wait = false;
    loops.visits_left = (uint32_t)MIN(4 + stretch() / STEPS_PER_VISIT, UINT32_MAX);
    loops.ram_digest = state_ram.digest;
    loops.digest = 0;
    loops.clock_reader = 0;
    loops.is_involved = false;
    plan_look(cpu.pc);
}

/* RAM is compared first, as that costs nothing. */
static bool state_repeats(void)
{
    if (!--loops.visits_left) {
        plan_look(0);
    }
    if (state_ram.digest != loops.ram_digest) {
        return false;
    }
    const uint32_t turns = machine.loop_turns;
    const uint8_t stop = machine.stop;
    const bool sees_pending = machine.sees_pending;
    machine.loop_turns = machine.stop = machine.sees_pending = 0;
    const uint64_t digest = state_digest();
    machine.loop_turns = turns;
    machine.stop = stop;
    machine.sees_pending = sees_pending;
    const bool repeats = digest == loops.digest;
    loops.digest = loops.digest ?: digest;
    return repeats;
}

/* A loop that yields is masked, or in a handler, for only a part of each turn. It must be judged
   in the part where the outside world can reach it. */
static void seek_unmasked_part(void)
{
    if (!loops_may_wait()) {
        machine_plan_look(LOOK_FOR_LOOPS, cpu_history.step + 1, 0);
    } else {
        loops.unmask_deadline = 0;
        begin_probe();
    }
}

static void end_repetition(void)
{
    if ((cpu.primask || cpu.vector) && !loops.unmask_deadline && !loops_may_wait()) {
        loops.unmask_deadline = cpu_history.step + STEPS_TO_UNMASK;
        seek_unmasked_part();
    } else {
        loops_wait();
    }
}

/* ---- Long loops ---- */

static void pace_computation(void)
{
    if (is_involved() || board_watchdog_us() != PAWL_NEVER_US) {
        pace_pass_until(board_now_us() + PACE_US);
    }
    loops.is_involved = false;
}

static void end_overwork(void)
{
    if (!subject.has_steps || !loops_may_wait()) {
        machine_fail(PAWL_FAULT_LIVELOCK, polling_explain_loop(PAWL_OVERWORKED(subject.has_steps)));
    }
    /* It has computed for so long that it must be waiting after all. */
    loops_wait();
}

static bool look_at_length(void)
{
    link_keep_alive();
    const bool is_overworked = cpu_history.step >= last_step();
    if (machine_given.is_searched && (is_overworked || stretch() >= loops.next_examination)) {
        loops.next_examination = 4 * stretch();
        plan_look(0);
        return machine_stop(STOP_LONG);
    }
    if (is_overworked) {
        end_overwork();
        return false;
    }
    if (is_paced()) {
        pace_computation();
    }
    stretch() >= loops.next_probe ? begin_probe() : plan_look(cpu_history.look_pc);
    return false;
}

bool loops_look(void)
{
    if (cpu_history.step < loops.unmask_deadline) {
        seek_unmasked_part();
    } else if (cpu_history.step >= machine_history.look_steps[LOOK_FOR_LOOPS]) {
        if (look_at_length()) {
            return true;
        }
    } else if (cpu.pc == cpu_history.look_pc && loops.seeks_last_wait) {
        begin_probe(); /* An idle thread that always stops in one place adds no states. */
    } else if (cpu.pc == cpu_history.look_pc && state_repeats()) {
        end_repetition();
        return false;
    }
    return memory_note(cpu.pc)->marks & MEMORY_ENDLESS_LOOP && machine.activity == MACHINE_RUNS &&
           machine_history.look_steps[LOOK_FOR_LOOPS] != UINT64_MAX &&
           ++machine.loop_turns > machine_given.rules->turns && loops_can_end() &&
           machine_stop(STOP_SPIN);
}

/* From now on the loop counts as a wait, once it has turned often enough. Returns whether that is
   news. */
static bool learn_loop(uint32_t anchor)
{
    job_progress *progress = &machine_given.job->progress;
    memory_code_note *note = memory_note(anchor);
    if (machine_is_replay() ||
        __atomic_fetch_or(&note->marks, MEMORY_ENDLESS_LOOP, __ATOMIC_RELAXED) &
            MEMORY_ENDLESS_LOOP) {
        return false;
    }
    const uint32_t index = __atomic_fetch_add(&progress->loop_count, 1, __ATOMIC_RELAXED);
    if (index >= JOB_LOOPS_MAX) {
        process_refuse("the firmware has more than 64 loops that never end by themselves");
    }
    progress->loops[index] = anchor;
    return true;
}

static bool fail_as_endless(void)
{
    subject.was_overworked = true;
    loops_fail();
}

void loops_examine(void)
{
    const bool is_overworked = cpu_history.step >= last_step();
    const bool is_cause = stretch() >= machine_given.setup->work_limit / 4;
    const endless_verdict loop =
        endless_examine(stretch(), is_overworked && is_cause ? stretch() / 2 : 0);
    if ((loop.is_endless || loop.stays) && loops_can_end() && learn_loop(loop.anchor)) {
        machine_stop(STOP_LESSON);
    } else if (loop.is_endless && !loops_can_end()) {
        machine_run(fail_as_endless);
    } else if (!is_overworked) {
        machine_run(NULL);
    } else if (!is_cause && subject.waits > JOB_TAIL_FACTOR * machine_given.job->order.patience) {
        machine_run(idle_stop_overworked);
    } else {
        machine_given.job->progress.long_loop = loop.anchor ?: cpu.pc;
        machine_stop(STOP_TOO_LONG);
    }
}

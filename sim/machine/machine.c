#include "machine.h"

#include "allocator.h"
#include "atomicity.h"
#include "commute.h"
#include "conflicts.h"
#include "coverage.h"
#include "dead_ends.h"
#include "declared.h"
#include "delays.h"
#include "failures.h"
#include "foreign.h"
#include "kernel.h"
#include "link.h"
#include "loops.h"
#include "machine/exceptions.h"
#include "machine/gdb.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "pace.h"
#include "parts.h"
#include "polling.h"
#include "restart.h"
#include "rotation.h"
#include "semihosting.h"
#include "story.h"
#include "support/process.h"
#include "tasks.h"
#include "uptime.h"
#include "wear.h"

#include <glib.h>
#include <pawl/harness/fault_status.h>
#include <pawl/harness/trace.h>
#include <setjmp.h>

/* No function that the machine calls for a look at the firmware comes near this. */
enum { INSPECTION_STEPS = 10000000 };

/* Enough to clear all RAM. */
enum { BOOT_STEPS = 100000000 };

/* A stop, with what the search does there, takes about as long as so many steps. */
enum { WORK_OF_STOP = 40 };

machine_state machine;
machine_counts machine_history = {.look_steps = {[0 ... LOOK_KINDS - 1] = UINT64_MAX}};
machine_settings machine_given;
subject_position subject;
uint64_t subject_work;
pawl_trace_log pawl_trace;

static state_owner player_owner, injection_owner;

/* Where a verdict that nobody is to see ends the schedule. */
static jmp_buf schedule_end;

bool machine_stop(stop_kind stop)
{
    subject.stop = machine.stop = stop;
    subject.step = cpu_history.step;
    machine_history.had_read_clock = machine_history.has_read_clock;
    machine_history.has_read_clock = false;
    machine_history.offered = MOVE_NONE;
    return true;
}

void machine_plan_look(unsigned kind, uint64_t step, uint32_t pc)
{
    uint64_t *steps = machine_history.look_steps;
    steps[kind] = step;
    uint64_t first = step;
    for (unsigned other = 0; other < LOOK_KINDS; other++) {
        first = MIN(first, steps[other]);
    }
    cpu_look_at(first, kind == LOOK_FOR_LOOPS ? pc : cpu_history.look_pc);
}

void machine_plan_board_look(uint64_t step)
{
    machine_plan_look(LOOK_FOR_BOARD, step, 0);
}

bool machine_runs_code(void)
{
    return machine.activity == MACHINE_RUNS;
}

bool machine_is_held_by_task(void)
{
    return !tasks_have_threads() && tasks_are_being_run();
}

bool machine_is_in_hardware(void)
{
    return cpu.vector == VECTOR_HARDWARE;
}

void machine_call_hardware(uint32_t function)
{
    story_enter(function, false);
    exception_call(function, 0, 0);
    machine.suspended_activity = machine.activity;
    machine.activity = MACHINE_RUNS;
    cpu_history.has_no_points = true;
}

/* ---- What the player needs ---- */

void machine_touch_player(void)
{
    player_owner.is_touched = true;
}

void machine_touch_injection(void)
{
    injection_owner.is_touched = true;
}

pawl_instant pawl_port_now(void)
{
    return (pawl_instant){board_now_us()};
}

/* The player runs between the firmware's steps, so it has nothing to mask. */
uint32_t pawl_critical_enter(void)
{
    return 0;
}

void pawl_critical_exit(uint32_t state G_GNUC_UNUSED)
{
}

pawl_activity pawl_harness_activity(void)
{
    return machine.activity == MACHINE_EXITED   ? PAWL_FIRMWARE_EXITED
           : machine.activity >= MACHINE_IN_WFI ? PAWL_FIRMWARE_ASLEEP
                                                : PAWL_FIRMWARE_RUNNING;
}

bool pawl_harness_line_pending(unsigned line)
{
    return nvic_has_vector(&nvic.pending, VECTOR_FIRST_IRQ + board.first_line + line);
}

void pawl_harness_halt(void)
{
    if (link_is_live()) {
        link_end_process();
    }
    _longjmp(schedule_end, 1);
}

void machine_record(pawl_event_kind kind, uint64_t event_subject, uint32_t value)
{
    loops_note_involvement();
    if (kind == PAWL_EVENT_FLASH) {
        story_flash(event_subject, value);
    }
    if (link_is_live() || (subject.has_steps && !link_is_trial() && pawl_player_observes(kind))) {
        machine_touch_player();
        pawl_trace_append(kind, event_subject, value);
    } else if (kind == PAWL_EVENT_PIN) {
        pawl_parts_see_pin((unsigned)event_subject, value);
    }
}

bool machine_run_player(void)
{
    machine_touch_player();
    story_range_runs_out();
    const bool has_stimulated = pawl_player_run();
    if (has_stimulated) {
        /* Code that polls must get to see the stimulus before time, or the next step, goes on. */
        subject.stimuli++;
        const bool wakes = machine.activity >= MACHINE_SPINS && machine.stimuli == STIMULI_ON_TIME;
        machine_history.woken_by = wakes ? WOKEN_BY_STIMULUS : WOKEN_BY_OTHER;
        timers_note_stimulus();
        wear_note_stimulus();
        loops_wake();
    }
    return has_stimulated;
}

void machine_fail(pawl_fault fault, const char *message)
{
    if (!machine_given.has_booted) {
        process_refuse("the image fails before main (%s); was it built for the target `%s`?",
                       message, board.name);
    }
    gdb_stop_at_failure(message);
    pawl_fail(fault, message, NULL, NULL);
}

/* ---- Traps ---- */

static _Noreturn void crash(void)
{
    declared_remark_on_fault();
    machine_fail(PAWL_FAULT_CRASH,
                 cpu_fault.words ?: pawl_fault_describe(cpu_fault.status, cpu_fault.address));
}

static void enter_handler(void)
{
    const unsigned vector = nvic.next_vector;
    const unsigned line = vector - VECTOR_FIRST_IRQ - board.first_line;
    if (machine_is_foreign()) {
        kernel_note_entry(vector);
        dead_ends_check_handler(vector);
    }
    story_enter(nvic_handler_of(vector), true);
    if (machine_given.is_searched) {
        coverage_note_entry(vector);
        polling_note_entry(vector);
    }
    commute_note_disturbance();
    rotation_note_entry(vector);
    if (!exception_enter(vector)) {
        crash();
    }
    if (line < board.line_count) {
        machine_record(PAWL_EVENT_IRQ, line, 0);
    }
}

static void leave_handler(void)
{
    const unsigned vector = cpu.vector;
    atomicity_leave_handler();
    moves_forget_clock_read();
    cpu.primask || cpu.basepri ? commute_note_side_effect() : commute_note_disturbance();
    if (!exception_return()) {
        crash();
    }
    story_leave();
    polling_note_return(vector);
    if (vector == VECTOR_HARDWARE) {
        machine.activity = machine.suspended_activity;
        machine.suspended_activity = MACHINE_RUNS;
    } else if (!cpu.vector && nvic_sleeps_on_exit()) {
        machine.activity = MACHINE_IN_WFI;
    }
    cpu_history.has_no_points = false;
    if (tasks_have_threads()) {
        rotation_note_return(vector);
    } else if (machine_is_foreign() && vector != VECTOR_HARDWARE) {
        kernel_note_return();
    }
}

static bool look(void)
{
    if (models_has_answer()) {
        return false;
    }
    gdb_look();
    allocator_look();
    failures_look();
    if (cpu_history.step >= machine_history.look_steps[LOOK_FOR_BOARD]) {
        board_look();
    }
    if (cpu_history.step >= machine_history.look_steps[LOOK_FOR_TICKS]) {
        uptime_look();
    }
    pace_look();
    return !models_is_mid_access() && loops_look();
}

/* Returns true at a stop. */
static inline bool serve(cpu_trap trap)
{
    switch (trap) {
    case CPU_POINT:
    case CPU_NVIC_POINT:
        machine.sees_pending = trap == CPU_NVIC_POINT;
        return !delays_skip_point() && machine_stop(STOP_POINT);
    case CPU_HOST_CALL:
        return calls_serve();
    case CPU_LOOK:
        return look();
    case CPU_EXCEPTION_DUE:
        enter_handler();
        return false;
    case CPU_EXCEPTION_RETURN:
        allocator_note_return();
        if (!models_is_running()) {
            leave_handler();
        } else if (!models_return()) {
            crash();
        }
        return false;
    case CPU_MODEL_ACCESS:
        models_call();
        return false;
    case CPU_WFI:
    case CPU_WFE:
        commute_note_disturbance();
        machine.activity = trap == CPU_WFI ? MACHINE_IN_WFI : MACHINE_IN_WFE;
        return false;
    case CPU_HASTY_SVC:
        machine_fail(PAWL_FAULT_MISUSE, CPU_HASTY_SVC_WORDS);
    case CPU_RESET:
        if (!restart_if_expected(PAWL_RESET_BY_REQUEST)) {
            machine_fail(PAWL_FAULT_CRASH, "the firmware resets the chip");
        }
        return false;
    case CPU_BREAKPOINT:
        if (semihosting_serve()) {
            return false;
        }
        cpu_fault = (cpu_fault_record){.status = PAWL_CFSR_UNDEFINED};
        crash();
    default:
        crash();
    }
}

static void run_to_stop(bool (*begin)(void))
{
    if (_setjmp(schedule_end)) {
        restart_is_due = false;
        machine_stop(STOP_END);
        return;
    }
    for (bool has_stopped = begin && begin(); !has_stopped;) {
        if (restart_is_due) {
            restart_now();
        }
        has_stopped = machine.activity == MACHINE_RUNS ? serve(cpu_run()) : idle_wait();
    }
}

void machine_run(bool (*begin)(void))
{
    const uint64_t first_step = cpu_history.step;
    run_to_stop(begin);
    subject_work += cpu_history.step - first_step + WORK_OF_STOP;
}

static bool run_inspection(void)
{
    for (;;) {
        const cpu_trap trap = cpu_run();
        if (trap == CPU_EXCEPTION_RETURN) {
            return true;
        }
        if (trap == CPU_HOST_CALL) {
            cpu_skip();
        } else if (trap != CPU_LOOK || cpu_history.step >= cpu_history.look_step) {
            return false;
        }
    }
}

bool machine_inspect(uint32_t function, uint32_t argument, void *result, size_t size)
{
    return machine_inspect_nth(function, argument, 0, result, size);
}

bool machine_inspect_nth(uint32_t function, uint32_t argument, uint32_t index, void *result,
                         size_t size)
{
    const access_watch watch = access_set_watch(ACCESS_UNWATCHED);
    void (*const tracer)(void) = g_steal_pointer(&cpu_tracer);
    state_save();
    exception_call(function, argument, EXCEPTIONS_HARDWARE_STACK);
    cpu_set(2, index);
    cpu_history.has_no_points = true;
    cpu_look_at(cpu_history.step + INSPECTION_STEPS, 0);
    const bool has_returned = run_inspection();
    memory_read(EXCEPTIONS_HARDWARE_STACK, result, size);
    state_pop();
    cpu_tracer = tracer;
    access_set_watch(watch);
    return has_returned;
}

/* ---- Starting ---- */

static void add_player_state(void *start, size_t size)
{
    state_add_large(&player_owner, start, size);
}

static void add_injection_state(void *start, size_t size)
{
    state_add_large(&injection_owner, start, size);
}

static void run_to_main(void)
{
    cpu_reset(board.flash.start);
    cpu_stops.forced = BOOT_STEPS;
    machine_run(NULL);
    if (!machine_given.has_booted) {
        machine_fail(PAWL_FAULT_LIVELOCK, "it never gets there");
    }
}

void machine_boot(void)
{
    subject.has_steps = machine_given.setup->has_steps;
    state_add(&machine, sizeof machine);
    state_add_history(&machine_history, sizeof machine_history);
    state_add_history(&subject, sizeof subject);
    loops_start();
    delays_start();
    polling_start();
    timers_start();
    wear_start();
    rotation_start();
    restart_start();
    uptime_start();
    pawl_storage_chip_fit();
    machine_is_foreign() ? foreign_boot() : run_to_main();
    pace_start();
    if (subject.has_steps) {
        pawl_player_list_state(add_player_state);
    }
    pawl_injection_list_state(add_injection_state);
    parts_add_state();
}

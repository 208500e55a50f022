/* The machine as the search sees it. */
#include "atomicity.h"
#include "conflicts.h"
#include "coverage.h"
#include "foreign.h"
#include "foreign_hangs.h"
#include "handover.h"
#include "hangs.h"
#include "link.h"
#include "loops.h"
#include "machine.h"
#include "machine/gdb.h"
#include "machine/state.h"
#include "pace.h"
#include "parts.h"
#include "restart.h"
#include "rotation.h"
#include "story.h"
#include "tasks.h"
#include "thumb.h"
#include "ticks.h"
#include "uptime.h"
#include "wear.h"

#include <pawl/harness/floating.h>
#include <pawl/harness/player_link.h>
#include <pawl/harness/trace.h>

static move_kind answer_kind;
static uint32_t answer_argument;

static void answer_at_point(void)
{
    if (answer_kind == MOVE_NONE) {
        moves_go_on();
        return;
    }
    if (answer_kind == MOVE_WAIT) {
        loops_wait();
        return;
    }
    cpu_disturb();
    if (answer_kind == MOVE_LAG) {
        machine.lags = true;
        subject.preemptions++;
    } else if (answer_kind == MOVE_PROCEED) {
        stimuli_proceed();
    } else if (answer_kind == MOVE_FIRE) {
        moves_fire(answer_argument);
    } else if (answer_kind == MOVE_FAULT) {
        parts_inject_fault(answer_argument);
    } else if (answer_kind == MOVE_STALL) {
        moves_stall();
    } else {
        rotation_preempt(answer_argument);
    }
    loops_restart();
}

static bool answer(void)
{
    subject.preemptions += machine_given.rules->bounds_mishaps && move_is_mishap(answer_kind);
    if (answer_kind == MOVE_CUT) {
        restart_cut(answer_argument);
        return false;
    }
    if (machine.stop == STOP_CLOSING) {
        return idle_answer_closing();
    }
    switch (machine.stop) {
    case STOP_IDLE:
        if (answer_kind == MOVE_CHOOSE) {
            return idle_answer_moment(answer_argument);
        }
        idle_answer(answer_kind, answer_argument);
        return false;
    case STOP_MOMENT:
        return idle_answer_moment(answer_argument);
    case STOP_CHOICE:
        machine.ignores_choices = answer_kind == MOVE_WAIT;
        calls_answer_choice(answer_argument);
        return false;
    case STOP_OVERWORK:
        machine_fail(PAWL_FAULT_LIVELOCK, machine_is_foreign() && !subject.has_steps
                                              ? FOREIGN_HANGS_WORDS
                                              : PAWL_OVERWORKED(subject.has_steps));
    default:
        answer_at_point();
        return false;
    }
}

void machine_move(move_kind kind, uint32_t argument)
{
    answer_kind = kind;
    answer_argument = argument;
    machine_run(answer);
}

/* Returns false if the schedule is over. */
static bool survives_closing(move_kind kind)
{
    subject.was_overworked |= machine.stop == STOP_OVERWORK;
    if (kind != MOVE_CLOSE && machine.stop != STOP_CLOSING && machine.stop != STOP_OVERWORK) {
        return true;
    }
    if (hangs_judge()) {
        return false;
    }
    return kind != MOVE_CLOSE || !machine_stop(STOP_END);
}

void subject_run(move_kind kind, uint32_t argument)
{
    const subject_rules *rules = machine_given.rules;
    cpu_stops = (cpu_stop_rules){rules->forced, rules->point_filter,
                                 rules->listens ? moves_are_possible : NULL};
    cpu_attend();
    if (kind == MOVE_LOOSEN) {
        stimuli_loosen();
        return;
    }
    if (survives_closing(kind)) {
        machine_move(kind, argument);
    }
    while (machine.stop > STOP_END) {
        if (machine.stop == STOP_LONG) {
            loops_examine();
        } else if (survives_closing(MOVE_NONE)) {
            machine_move(MOVE_NONE, 0);
        }
    }
    if (machine.stop == STOP_END && machine_given.is_searched) {
        pace_count(0);
        machine_given.job->progress.has_floating_input |= pawl_floating_inputs.exist;
        coverage_note_end();
    }
}

/* A replay tells the start-up too, and the first access of a triple may lie there. */
static void run_start_up(void)
{
    const job_order *order = &machine_given.job->order;
    const subject_rules *rules = machine_given.rules;
    if (!order->atomicity && order->mode != JOB_REPLAY && machine.stop == STOP_POINT) {
        subject_rules start_up = *rules;
        start_up.point_filter = NO_POINTS;
        start_up.forced = UINT64_MAX;
        start_up.preemptions = JOB_UNBOUNDED;
        start_up.listens = start_up.offers_lags = true;
        machine_given.rules = &start_up;
        access_set_watch(ACCESS_ALL_POINTS);
        subject_stimulus next;
        while (!subject_can_loosen(&next)) {
            subject_run(MOVE_NONE, 0);
            if (machine.stop != STOP_POINT || moves_are_possible() ||
                machine_history.had_read_clock) {
                break;
            }
        }
        machine_given.rules = rules;
    }
    access_set_watch(order->unreduced ? ACCESS_JUDGED_POINTS : ACCESS_JUDGED);
}

void subject_start(const subject_rules *rules, subject_omissions *omissions)
{
    wear_begin(&(job_conditions){0});
    machine_given.rules = rules;
    machine_given.omitted = omissions;
    hangs_start();
    handover_learn();
    state_save();
    run_start_up();
}

bool subject_can_start_late(void)
{
    return board.shift_clock && (!machine_is_foreign() || machine_given.job->progress.has_tick);
}

/* A token may name one that the scenario has since lost. */
static bool has_early_part(const job_conditions *conditions)
{
    return conditions->early_part && conditions->early_part <= pawl_part_count;
}

void subject_begin_under(job_conditions conditions)
{
    state_restore();
    if (conditions.uptime_us || machine_given.job->progress.has_tick) {
        ticks_learn();
    }
    uptime_add(conditions.uptime_us);
    wear_begin(&conditions);
    pawl_floating_inputs.read_high = conditions.flags & JOB_FLOATS;
    if (has_early_part(&conditions)) {
        board_touch();
        pawl_parts_run_ahead(conditions.early_part, conditions.head_start_us);
    }
    if (conditions.flags & JOB_PACED) {
        pace_enable();
    }
    run_start_up();
}

bool subject_mark_clock(bool is_marked)
{
    if (board.shift_clock) {
        state_restore();
        if (is_marked) {
            timeless_mark_clock();
        }
        run_start_up();
    }
    return board.shift_clock;
}

uint64_t subject_time_us(void)
{
    return pawl_client_time(board_now_us());
}

bool subject_can_end_loop(void)
{
    return loops_can_end();
}

/* The count of waits matters only as far as a bound rests on it. */
uint64_t subject_digest(void)
{
    const uint64_t digest = state_digest();
    return machine_given.rules->horizon != JOB_UNBOUNDED ? hash_add(digest, subject.waits) : digest;
}

uint64_t subject_place(void)
{
    return hash_add_two(hash_add(0, cpu.words_done), cpu.pc, cpu_get(THUMB_SP));
}

uint64_t subject_site(void)
{
    return hash_add_two(subject_place(), tasks_running_root(), machine.stop);
}

bool subject_is_urgent(void)
{
    return machine.stop == STOP_POINT && (cpu.vector || machine_history.thread);
}

uint64_t subject_surprises(void)
{
    return conflicts_surprises();
}

void subject_save(void)
{
    state_save();
}

void subject_restore(void)
{
    state_restore();
}

void subject_pop(void)
{
    state_pop();
}

static void observe(const access_record *made)
{
    if (foreign_is_starting() && made->is_write) {
        return;
    }
    uptime_note_access(made);
    story_access(made);
    atomicity_access(made);
}

void subject_watch_atomicity(triple_listener *listener)
{
    atomicity_start(listener);
    access_observer = observe;
}

void subject_show(const move *moves, uint64_t count, uint64_t last_step)
{
    access_observer = observe;
    pawl_trace.count = 0; /* Those events were the rehearsal's. */
    story_begin(moves, count, last_step);
    link_go_live();
    const job_conditions *conditions = &machine_given.job->findings[0].conditions;
    if (has_early_part(conditions)) {
        story_phase(conditions->early_part, -(int64_t)conditions->head_start_us);
    }
    gdb_attach();
}

void subject_conclude(void)
{
    link_conclude(PAWL_VERDICT_PASSED, "");
}

void subject_keep_alive(void)
{
    link_keep_alive();
}

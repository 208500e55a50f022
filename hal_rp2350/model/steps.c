#include "steps.h"

#include "machine/board.h"
#include "machine/cpu.h"
#include "machine/nvic.h"

#include <pawl/harness/trace.h>

/* As on a board, where the harness cannot look while a mask is up. */
enum { HANG_US = 500000, MASKED_LOOK_US = 3 };

pawl_grace steps_grace;

static struct {
    size_t events_seen;
    uint64_t heartbeat_us;
    uint64_t masked_since_us; /* Never, unless a look is waiting for the mask to go. */
} run;

static void plan_heartbeat(void)
{
    run.heartbeat_us = pawl_after_us(board_now_us(), PAWL_HEARTBEAT_US);
    run.masked_since_us = PAWL_NEVER_US;
}

void steps_start(uint64_t start_us)
{
    steps_grace.start_us = steps_grace.looked_us = start_us;
    plan_heartbeat();
}

void steps_rest(void)
{
    steps_grace.has_idled = true;
    plan_heartbeat();
}

bool steps_run_player(void)
{
    const bool has_stimulated = machine_run_player();
    if (has_stimulated) {
        steps_grace.stimulus_us = board_now_us();
    }
    return has_stimulated;
}

uint64_t steps_next_look_us(void)
{
    return run.masked_since_us != PAWL_NEVER_US
               ? run.heartbeat_us
               : pawl_min_us(run.heartbeat_us, pawl_grace_next_look_us(&steps_grace));
}

static bool has_dealt_with_outside(void)
{
    return steps_grace.polled_input || run.events_seen != pawl_trace.count;
}

static bool is_involved(void)
{
    return has_dealt_with_outside() || pawl_injection_sources ||
           nvic_would_take_any(board.first_line, board.line_count) ||
           (!cpu.vector && !machine_is_held_by_task());
}

static void await_unmasking(uint64_t now_us)
{
    run.masked_since_us = pawl_min_us(run.masked_since_us, now_us);
    run.heartbeat_us = now_us + MASKED_LOOK_US;
    if (now_us - run.masked_since_us >= HANG_US) {
        machine_fail(PAWL_FAULT_LIVELOCK, PAWL_MASKED_HANG);
    }
}

void steps_look(void)
{
    const uint64_t now_us = board_now_us();
    if (now_us < steps_next_look_us()) {
        return;
    }
    if (cpu.primask && !has_dealt_with_outside()) {
        await_unmasking(now_us);
        return;
    }
    const bool involved = is_involved();
    const uint64_t patience_us = pawl_grace_look(&steps_grace, now_us);
    if (involved) {
        machine_excuse_work();
    }
    while (pawl_grace_is_over(&steps_grace, patience_us, involved) && !steps_run_player()) {
    }
    run.events_seen = pawl_trace.count;
    plan_heartbeat();
}

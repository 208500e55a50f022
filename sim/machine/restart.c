#include "restart.h"

#include "allocator.h"
#include "atomicity.h"
#include "commute.h"
#include "declared.h"
#include "flash_pages.h"
#include "foreign.h"
#include "loops.h"
#include "machine.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "parts.h"
#include "rotation.h"
#include "story.h"
#include "uptime.h"

#include <glib.h>
#include <pawl/harness/trace.h>

static struct {
    uint32_t cuts_left;
    bool has_cuts;
    bool had_cuts; /* Before the last restart, so main is only declaring them again. */
    bool expects_reset;
    uint8_t unused;
} self;

bool restart_is_due;
static pawl_reset_cause due_cause;
static unsigned due_tear;

/* Nothing can come between a restart and main, so no snapshot needs this. */
static uint8_t *kept_bytes;

void restart_start(void)
{
    state_add(&self, sizeof self);
}

static memory_range between(const char *start, const char *end)
{
    return (memory_range){image_symbol(start), image_symbol(end) - image_symbol(start)};
}

static memory_range persistent(void)
{
    static memory_range range;
    range = range.start ? range : between("pawl_persistent_start", "pawl_persistent_end");
    return range;
}

/* Of a foreign image that may be any RAM. */
bool restart_may_keep(uint32_t address)
{
    return machine_is_foreign() || flash_pages_have(address) ||
           address - persistent().start < persistent().size;
}

/* ---- Causes ---- */

void pawl_harness_require_restarts(void)
{
    if (!board.reset) {
        pawl_player_refuse(PAWL_NO_RESTARTS);
    }
}

void pawl_harness_reset(pawl_reset_cause cause)
{
    story_restart(cause);
    restart_is_due = true;
    due_cause = cause;
    due_tear = PAWL_TEAR_BY_TIME;
}

/* What comes of a cut depends on the persistent variables, so it is as if hardware read them. */
static void watch_persistent(void)
{
    machine_note_dma(persistent().start, persistent().size, false);
}

void pawl_harness_allow_cuts(uint32_t times)
{
    pawl_harness_require_restarts();
    self.cuts_left = times;
    flash_pages_watch();
    watch_persistent();
    cpu_stops.forced = cpu_history.step;
}

void restart_allow_cuts(uint32_t times)
{
    pawl_harness_require_restarts();
    if (!self.had_cuts) {
        self.has_cuts |= times;
        pawl_harness_allow_cuts(self.cuts_left + MIN(times, UINT32_MAX - self.cuts_left));
    }
}

void restart_expect(void)
{
    pawl_harness_require_restarts();
    self.expects_reset = true;
}

bool restart_can_cut(void)
{
    return self.cuts_left && machine.activity != MACHINE_EXITED;
}

void restart_cut(unsigned tear)
{
    self.cuts_left--;
    pawl_harness_reset(PAWL_RESET_BY_POWER);
    due_tear = tear;
}

bool restart_if_expected(pawl_reset_cause cause)
{
    machine_touch_player();
    const bool is_expected = pawl_player_take_reset(cause) || self.expects_reset;
    if (is_expected) {
        pawl_harness_reset(cause);
    }
    return is_expected;
}

bool machine_survives_watchdog(void)
{
    return restart_if_expected(PAWL_RESET_BY_WATCHDOG);
}

/* ---- Starting again ---- */

static void lose_ram(void)
{
    static memory_range stack;
    stack = stack.start ? stack : between("pawl_stack_limit", "pawl_stack_top");
    memory_lose_ram(stack);
}

void restart_now(void)
{
    restart_is_due = false;
    watch_persistent();
    kept_bytes = g_realloc(kept_bytes, persistent().size);
    memory_read(persistent().start, kept_bytes, persistent().size);
    if (due_cause == PAWL_RESET_BY_POWER && !machine_is_foreign()) {
        lose_ram();
    }
    memory_clear_sparse();
    pawl_trace_record(PAWL_EVENT_RESET, 0, due_cause);
    pawl_parts_reset(due_cause, due_tear);
    board.reset(due_cause);
    pawl_trace_record(PAWL_EVENT_RESTART, 0, 0);
    machine_touch_injection();
    pawl_injection_clear();
    declared_reset();
    allocator_reset();
    atomicity_forget_all();
    rotation_reset();

    self.had_cuts = self.has_cuts;
    self.expects_reset = false;
    uptime_reset();
    machine_given.job->progress.reads_clock |= timeless_is_marked(); /* Its times lose the mark. */
    machine.activity = machine.suspended_activity = MACHINE_RUNS;
    machine.moment = machine.moment ? MOMENT_USED : MOMENT_UNUSED;
    machine.stalled_us = machine.has_waited = false;
    cpu_disturb();
    for (unsigned irq = 0; irq < board.irq_count; irq++) {
        nvic_set_level(irq, false);
    }
    cpu_history.has_no_points = true;
    machine_is_foreign() ? foreign_restart(due_cause == PAWL_RESET_BY_POWER)
                         : cpu_reset(board.flash.start);
    loops_wake();
}

void restart_finish(void)
{
    memory_write(persistent().start, kept_bytes, persistent().size);
    cpu_history.has_no_points = false;
    commute_note_disturbance();
}

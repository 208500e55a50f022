/* The hook in each basic block. A loop whose state repeats is a wait, as under `pawl run`. A loop
   that counts never repeats: it is known by having once used up all the work of a schedule. */
#include "loops.h"

#include "access.h"
#include "link.h"
#include "moves.h"

#include <string.h>

enum {
    SLICE_BLOCKS = 512,
    PROBE_BLOCKS_MIN = 128,
    PROBE_SHARE = 32,
    CENSUS_BLOCKS = 1 << 16,
    CENSUS_SLOTS = 1 << 10,
};

/* How often each block ran just before the work was used up. Blocks that collide go uncounted. */
static struct {
    bool is_open;
    struct {
        const void *code;
        unsigned count;
    } slots[CENSUS_SLOTS];
} census;

uint32_t pawl_loops_context(void)
{
    return 1U + 2U * pawl_sim.level + pawl_sim.masked;
}

static uint64_t work_done(void)
{
    return pawl_spin.has_steps ? pawl_spin.stretch : pawl_spin.blocks;
}

static bool takes_census(void)
{
    return work_done() + CENSUS_BLOCKS >= pawl_spin.work_limit;
}

static void refuel(void)
{
    const bool sees_all = pawl_spin.probe.looks_left || pawl_job_in_hand->news.loop_count ||
                          pawl_machine.forced_wait || takes_census();
    pawl_spin.fuel = pawl_spin.fuel_given = sees_all ? 0 : SLICE_BLOCKS - 1;
}

static void begin_stretch(void)
{
    pawl_spin.rested = false;
    pawl_spin.stretch = 0;
    pawl_spin.next_probe = SLICE_BLOCKS;
    pawl_spin.probe.looks_left = 0;
}

void pawl_loops_rest(void)
{
    pawl_sim_count_blocks();
    begin_stretch();
    pawl_machine.course.turns = 0;
    pawl_machine.course.blocks_at_rest = pawl_spin.blocks;
    pawl_spin.clock.reads = 0;
    pawl_spin.clock.last_reader = NULL;
    refuel();
}

void pawl_loops_restart(void)
{
    pawl_loops_rest();
    pawl_sim_forget_involvement();
}

void pawl_loops_doubt(void)
{
    pawl_spin.probe.looks_left = 0;
}

static void count_in_census(const void *code)
{
    if (!census.is_open) {
        memset(&census, 0, sizeof census);
        census.is_open = true;
    }
    const size_t slot = pawl_scramble((uintptr_t)code) % CENSUS_SLOTS;
    if (!census.slots[slot].code || census.slots[slot].code == code) {
        census.slots[slot].code = code;
        census.slots[slot].count++;
    }
}

/* Of the blocks that recur, the rarest marks a whole turn of the outermost loop. */
static const void *rarest_block(void)
{
    const void *rarest = NULL;
    unsigned least = UINT32_MAX;
    for (size_t i = 0; i < CENSUS_SLOTS; i++) {
        if (census.slots[i].count > 1 && census.slots[i].count < least) {
            least = census.slots[i].count;
            rarest = census.slots[i].code;
        }
    }
    return rarest;
}

static bool is_known_endless(const void *code)
{
    for (size_t i = 0; i < pawl_job_in_hand->news.loop_count; i++) {
        if (pawl_job_in_hand->news.loops[i] == (uintptr_t)code) {
            return true;
        }
    }
    return false;
}

bool pawl_loops_is_cause(void)
{
    return pawl_spin.blocks - pawl_machine.course.blocks_at_rest >= pawl_spin.work_limit / 4;
}

bool pawl_loops_learn(void)
{
    const void *code = census.is_open ? rarest_block() : NULL;
    census.is_open = false;
    if (!code || !pawl_loops_is_cause() || !pawl_moves_can_end_loop()) {
        return false;
    }
    uint64_t *count = &pawl_job_in_hand->news.loop_count;
    if (!is_known_endless(code)) {
        if (*count == PAWL_JOB_LOOPS_MAX) {
            pawl_host_refuse("the firmware has more than 64 loops that never end by themselves");
        }
        pawl_job_in_hand->news.loops[*count] = (uintptr_t)code;
        ++*count;
    }
    return true;
}

static bool state_repeats(const void *code, const void *stack)
{
    if (pawl_spin.probe.looks_left) {
        return pawl_sim_state_repeats(code, stack);
    }
    if (pawl_spin.stretch >= pawl_spin.next_probe) {
        pawl_sim_start_probe(PROBE_BLOCKS_MIN + (unsigned)(pawl_spin.stretch / PROBE_SHARE));
    }
    return false;
}

static bool seems_to_wait(const void *code)
{
    if (pawl_machine.forced_wait) {
        return pawl_machine.forced == pawl_machine.course.steps + 1 &&
               pawl_machine.forced_wait == pawl_loops_context();
    }
    return is_known_endless(code) && ++pawl_machine.course.turns > pawl_job_in_hand->order.patience;
}

__attribute__((noinline)) void pawl_sim_look(const void *code)
{
    if (pawl_machine.course.is_unhooked) {
        return;
    }
    pawl_sim_count_blocks();
    pawl_link_keep_alive();
    if (pawl_spin.rested) {
        begin_stretch();
    }
    if (!takes_census()) {
        census.is_open = false;
    } else if (work_done() < pawl_spin.work_limit) {
        count_in_census(code);
    } else {
        if (pawl_machine.runs_firmware) {
            pawl_machine_stop(PAWL_STOP_OVERWORK);
        }
        pawl_sim_give_up();
    }

    if (pawl_machine.runs_firmware) {
        const bool repeats = state_repeats(code, (const void *)pawl_port_stack_pointer());
        if ((repeats || seems_to_wait(code)) && pawl_moves_can_end_loop()) {
            pawl_spin.probe.looks_left = 0;
            pawl_moves_invite_wait(PAWL_STOP_SPIN);
        } else if (repeats) {
            pawl_sim_spin_for_good();
        }
    }
    refuel();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler names it. */
void __sanitizer_cov_trace_pc(void)
{
    pawl_access_settle();
    if (__builtin_expect(--pawl_spin.fuel < 0, false)) {
        pawl_sim_spill_and_look(__builtin_return_address(0));
    }
}

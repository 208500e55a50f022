#include "machine/systick.h"

#include "declared.h"
#include "delays.h"
#include "loops.h"
#include "machine/board.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "uptime.h"

#include <pawl/harness/harness.h>

enum { CTRL = 0x0, LOAD = 0x4, VAL = 0x8, CALIB = 0xC };
enum { ENABLE = 1, TICKINT = 2, CLKSOURCE = 4, COUNTFLAG = 1 << 16, COUNT_MASK = 0xFFFFFF };
enum { USUAL_HZ = 100000000, CALIBRATIONS_PER_S = 100 };

/* There is no reference clock, so CLKSOURCE reads as one. */
#define NOREF 0x80000000U

/* A cycle has so many parts that a microsecond is a whole number of them: the clock's hertz. */
#define PARTS_PER_CYCLE UINT64_C(1000000)

static struct {
    uint64_t parts_left; /* Until the next tick. 0 if it has yet to load. */
    uint32_t control, reload, hz;
    uint32_t unused;
} timer;

static state_owner owner;
systick_starts systick_started;

void systick_start(void)
{
    state_add_large(&owner, &timer, sizeof timer);
    state_add_history(&systick_started, sizeof systick_started);
}

void systick_reset(void)
{
    owner.is_touched = true;
    timer = (typeof(timer)){0};
    systick_started.count = 0;
}

uint32_t systick_stated_hz(void)
{
    static bool has_looked;
    static uint32_t variable;
    if (!has_looked) {
        has_looked = true;
        variable = image_symbol("SystemCoreClock");
    }
    const uint32_t hz = (uint32_t)declared.clock_hz ?: variable ? memory_word(variable) : 0;
    return hz == STATE_UNDEFINED_WORD ? 0 : hz;
}

uint32_t systick_core_hz(void)
{
    return systick_stated_hz() ?: USUAL_HZ;
}

/* ---- Counting ---- */

static bool is_counting(void)
{
    return timer.control & ENABLE && timer.parts_left;
}

/* A reload value of 0 stops it. */
static uint64_t period_parts(void)
{
    return timer.reload ? (timer.reload + 1) * PARTS_PER_CYCLE : 0;
}

uint64_t systick_period_us(void)
{
    return timer.control & TICKINT && is_counting() ? (period_parts() + timer.hz - 1) / timer.hz
                                                    : 0;
}

uint64_t systick_due_us(void)
{
    if (!(timer.control & TICKINT) || !is_counting() ||
        nvic_has_vector(&nvic.pending, VECTOR_SYSTICK)) {
        return PAWL_NEVER_US;
    }
    return pawl_after_us(board_now_us(), (timer.parts_left + timer.hz - 1) / timer.hz);
}

/* Code takes no time, so the reload comes with the tick. No handler on a chip is quick enough to
   see the cycle between them either. */
void systick_pass(uint64_t elapsed_us)
{
    if (!is_counting()) {
        return;
    }
    owner.is_touched = true;
    const __uint128_t parts = (__uint128_t)elapsed_us * timer.hz;
    if (parts < timer.parts_left) {
        timer.parts_left -= (uint64_t)parts;
        return;
    }
    const uint64_t period = period_parts();
    timer.parts_left = period ? period - (uint64_t)((parts - timer.parts_left) % period) : 0;
    timer.control |= COUNTFLAG;
    if (timer.control & TICKINT) {
        nvic_pend(VECTOR_SYSTICK);
    }
}

/* ---- Registers ---- */

static uint32_t word_at(uint32_t offset)
{
    switch (offset) {
    case CTRL:
        return timer.control | CLKSOURCE;
    case LOAD:
        return timer.reload;
    case VAL:
        return timer.parts_left ? (uint32_t)((timer.parts_left - 1) / PARTS_PER_CYCLE) : 0;
    default:
        return NOREF | ((systick_core_hz() / CALIBRATIONS_PER_S - 1) & COUNT_MASK);
    }
}

uint32_t systick_read(uint32_t address, unsigned size)
{
    const uint32_t offset = address & CALIB;
    if ((offset == CTRL || offset == VAL) && is_counting()) {
        delays_read_clock();
    }
    const uint32_t word = word_at(offset);
    if (offset == CTRL) {
        owner.is_touched = true;
        timer.control &= ~(uint32_t)COUNTFLAG;
    }
    return memory_part_of(word, address, size);
}

void systick_write(uint32_t address, unsigned size, uint32_t value)
{
    const uint32_t offset = address & CALIB;
    value = memory_with_part(word_at(offset), address, size, value);
    owner.is_touched = true;
    timer.hz = systick_core_hz();
    if (offset == CTRL && value & ENABLE) {
        systick_started = (systick_starts){systick_started.count + 1, cpu_history.step};
        if (machine_is_foreign() && systick_started.count == 1) {
            loops_rest(); /* Start-up is over, and waits may follow. */
        }
    }
    if (offset == CTRL) {
        timer.control = (timer.control & COUNTFLAG) | (value & (ENABLE | TICKINT));
    } else if (offset == LOAD) {
        timer.reload = value & COUNT_MASK;
    } else if (offset == VAL) {
        timer.parts_left = 0;
        timer.control &= ~(uint32_t)COUNTFLAG;
    }
    if (timer.control & ENABLE && !timer.parts_left) {
        timer.parts_left = period_parts();
    }
    if (offset == CTRL && systick_period_us()) {
        uptime_note_tick_start();
    }
}

/* The two timers. An alarm fires as the low half of the count becomes equal to it, and at no other
   time: not if it is set to what the count already is. */
#include "model.h"

enum {
    TIMEHW = 0,
    TIMELW = 4,
    ALARM = 0x10,
    ARMED = 0x20,
    TIMERAWH = 0x24,
    TIMERAWL = 0x28,
    DBGPAUSE = 0x2C,
    PAUSE = 0x30,
    SOURCE = 0x38,
    INTR = 0x3C,
    INTE = 0x40,
    INTF = 0x44,
    INTS = 0x48,
};
enum { ALARM_COUNT = 4, ALL_ALARMS = 0xF };

static unsigned index_of(block *self)
{
    return (unsigned)(self - timers);
}

static uint32_t status(block *self)
{
    return (REG(self, INTR) & REG(self, INTE)) | REG(self, INTF);
}

/* A cycle is no whole number of picoseconds, so counts are worked out from the rate. */
typedef unsigned __int128 product;

static uint64_t ticks_now(uint32_t hz)
{
    return hz == PS_PER_SECOND / PS_PER_US
               ? chip.now_ps / PS_PER_US
               : (uint64_t)((product)chip.now_ps * hz / (product)PS_PER_SECOND);
}

static uint64_t ps_until(uint32_t hz, uint64_t more_ticks)
{
    const product scaled = (product)(ticks_now(hz) + more_ticks) * (product)PS_PER_SECOND;
    return (uint64_t)((scaled + hz - 1) / hz) - chip.now_ps;
}

static uint64_t count_of(block *self)
{
    const timer_state *state = &chip.timers[index_of(self)];
    return state->offset + ticks_now(state->hz);
}

/* It goes on from there at the rate that its registers now ask for. */
static void count_from(block *self, uint64_t count)
{
    timer_state *state = &chip.timers[index_of(self)];
    state->hz = REG(self, PAUSE)
                    ? 0
                    : (uint32_t)(REG(self, SOURCE) ? chip.cycle_hz : PS_PER_SECOND / PS_PER_US);
    state->offset = count - ticks_now(state->hz);
}

static void require_clock(block *self)
{
    if (!REG(self, SOURCE)) {
        require_tick(TICK_TIMER0 + index_of(self), self->name);
    }
}

static uint64_t ticks_until(uint32_t alarm_value, uint64_t count)
{
    return (uint64_t)(uint32_t)(alarm_value - count - 1) + 1;
}

static bool has_just_passed(uint32_t alarm_value, uint64_t count)
{
    return (uint32_t)(count - alarm_value) < UINT32_MAX / 64;
}

static void plan(block *self)
{
    timer_state *state = &chip.timers[index_of(self)];
    const uint64_t count = count_of(self);
    uint64_t soonest = NEVER;
    state->next_alarms = 0;
    for (unsigned alarm = 0; alarm < ALARM_COUNT; alarm++) {
        irq_set_level(IRQ_TIMER0 + ALARM_COUNT * index_of(self) + alarm, status(self) >> alarm & 1);
        const uint64_t wait = ticks_until(REG(self, ALARM + 4 * alarm), count);
        if (REG(self, ARMED) >> alarm & 1 && wait <= soonest) {
            state->next_alarms = (wait == soonest ? state->next_alarms : 0) | 1U << alarm;
            soonest = wait;
        }
    }
    if (soonest == NEVER || !state->hz) {
        event_cancel(EVENT_ALARM + index_of(self));
    } else {
        event_schedule(EVENT_ALARM + index_of(self), ps_until(state->hz, soonest));
    }
}

static void ring(block *self, uint32_t alarms)
{
    REG(self, INTR) |= REG(self, ARMED) & alarms;
    REG(self, ARMED) &= ~alarms;
}

void timer_reach_alarm(unsigned index)
{
    require_clock(&timers[index]);
    ring(&timers[index], chip.timers[index].next_alarms);
    plan(&timers[index]);
}

bool timer_has(uint32_t address)
{
    return address - timers[0].base < 2 * (timers[1].base - timers[0].base);
}

bool timer_tells_time_at(uint32_t address)
{
    return address == timers[0].base + TIMERAWL || address == timers[1].base + TIMERAWL;
}

uint64_t timer_alarm_ps_after(uint32_t address, uint32_t value)
{
    const uint32_t hz = chip.timers[0].hz;
    const uint64_t count = count_of(&timers[0]);
    if (!hz || address - (timers[0].base + ALARM) >= 4 * ALARM_COUNT ||
        has_just_passed(value, count)) {
        return NEVER;
    }
    return chip.now_ps + ps_until(hz, ticks_until(value, count));
}

bool timer_has_just_passed_alarm(unsigned index)
{
    const unsigned alarm = (unsigned)__builtin_ctz(chip.timers[index].next_alarms);
    return has_just_passed(REG(&timers[index], ALARM + 4 * alarm), count_of(&timers[index]));
}

void timer_set_count(unsigned index, uint64_t count)
{
    count_from(&timers[index], count);
    plan(&timers[index]);
}

static void reset(block *self)
{
    timer_set_count(index_of(self), 0);
}

static uint32_t read_register(block *self, uint32_t offset)
{
    require_clock(self);
    switch (offset) {
    case TIMERAWH:
        return (uint32_t)(count_of(self) >> 32);
    case TIMERAWL:
        return (uint32_t)count_of(self);
    case INTS:
        return status(self);
    default:
        return REG(self, offset);
    }
}

static void written(block *self, uint32_t offset, uint32_t before G_GNUC_UNUSED)
{
    require_clock(self);
    count_from(self, count_of(self));
    if (offset == TIMEHW) {
        count_from(self, (uint64_t)REG(self, TIMEHW) << 32 | REG(self, TIMELW));
        for (unsigned alarm = 0; alarm < ALARM_COUNT; alarm++) {
            ring(self, REG(self, ALARM + 4 * alarm) == REG(self, TIMELW) ? 1U << alarm : 0);
        }
    } else if (offset >= ALARM && offset < ARMED) {
        REG(self, ARMED) |= 1U << (offset - ALARM) / 4;
    }
    plan(self);
}

static const register_spec timer_registers[] = {
    {"TIMERAWH", TIMERAWH, READ_ONLY},
    {"TIMERAWL", TIMERAWL, READ_ONLY},
    {"PAUSE", PAUSE, READ_WRITE, 1},
    {"ALARM", ALARM, STROBE, UINT32_MAX, 0, ALARM_COUNT, 4},
    {"ARMED", ARMED, ONE_CLEARS},
    {"INTR", INTR, ONE_CLEARS},
    {"INTE", INTE, READ_WRITE, ALL_ALARMS},
    {"INTF", INTF, READ_WRITE, ALL_ALARMS},
    {"INTS", INTS, READ_ONLY},
    {"TIMEHW", TIMEHW, STROBE, UINT32_MAX},
    {"TIMELW", TIMELW, STROBE, UINT32_MAX},
    {"SOURCE", SOURCE, READ_WRITE, 1},
    {"DBGPAUSE", DBGPAUSE, READ_WRITE, 6, 6},
    {0},
};

#define TIMER(its_name, its_base, its_bit, words)                                                  \
    {                                                                                              \
        .name = its_name, .base = its_base, .reset_bit = its_bit, .has_aliases = true,             \
        STORED_IN(words), .registers = timer_registers, .reset = reset, .read = read_register,     \
        .written = written                                                                         \
    }

block timers[2] = {TIMER("TIMER0", 0x400B0000, RESET_TIMER0, chip.registers.timers[0]),
                   TIMER("TIMER1", 0x400B8000, RESET_TIMER1, chip.registers.timers[1])};

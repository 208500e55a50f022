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

static uint64_t tick_hz(block *self)
{
    return REG(self, SOURCE) ? chip.cycle_hz : PS_PER_SECOND / PS_PER_US;
}

static uint64_t ticks_at(block *self, uint64_t time_ps)
{
    return (uint64_t)((product)time_ps * tick_hz(self) / (product)PS_PER_SECOND);
}

static uint64_t ps_until(block *self, uint64_t more_ticks)
{
    const product scaled =
        (product)(ticks_at(self, chip.now_ps) + more_ticks) * (product)PS_PER_SECOND;
    return (uint64_t)((scaled + tick_hz(self) - 1) / tick_hz(self)) - chip.now_ps;
}

static void catch_up(block *self)
{
    timer_state *state = &chip.timers[index_of(self)];
    if (!REG(self, SOURCE)) {
        require_tick(TICK_TIMER0 + index_of(self), self->name);
    }
    if (!state->is_paused) {
        state->count += ticks_at(self, chip.now_ps) - ticks_at(self, state->counted_ps);
    }
    state->counted_ps = chip.now_ps;
}

static void plan(block *self)
{
    timer_state *state = &chip.timers[index_of(self)];
    uint64_t soonest = NEVER;
    for (unsigned alarm = 0; alarm < ALARM_COUNT; alarm++) {
        irq_set_level(IRQ_TIMER0 + ALARM_COUNT * index_of(self) + alarm, status(self) >> alarm & 1);
        const uint64_t wait =
            (uint64_t)(uint32_t)(REG(self, ALARM + 4 * alarm) - state->count - 1) + 1;
        if (REG(self, ARMED) >> alarm & 1 && wait <= soonest) {
            state->next_alarms = (wait == soonest ? state->next_alarms : 0) | 1U << alarm;
            soonest = wait;
        }
    }
    if (soonest == NEVER || state->is_paused) {
        event_cancel(EVENT_ALARM + index_of(self));
    } else {
        event_schedule(EVENT_ALARM + index_of(self), ps_until(self, soonest));
    }
}

static void ring(block *self, uint32_t alarms)
{
    REG(self, INTR) |= REG(self, ARMED) & alarms;
    REG(self, ARMED) &= ~alarms;
}

void timer_reach_alarm(unsigned index)
{
    catch_up(&timers[index]);
    ring(&timers[index], chip.timers[index].next_alarms);
    plan(&timers[index]);
}

/* An access can come within the same instruction as an alarm, and must not plan that away. */
static void prepare_access(block *self)
{
    const event next = EVENT_ALARM + index_of(self);
    if (event_is_scheduled(next) && chip.events.due_ps[next] <= chip.now_ps) {
        timer_reach_alarm(index_of(self));
    }
    catch_up(self);
}

static void reset(block *self)
{
    chip.timers[index_of(self)] = (timer_state){.counted_ps = chip.now_ps};
    plan(self);
}

static uint32_t read_register(block *self, uint32_t offset)
{
    prepare_access(self);
    switch (offset) {
    case TIMERAWH:
        return (uint32_t)(chip.timers[index_of(self)].count >> 32);
    case TIMERAWL:
        return (uint32_t)chip.timers[index_of(self)].count;
    case INTS:
        return status(self);
    default:
        return REG(self, offset);
    }
}

static void written(block *self, uint32_t offset, uint32_t before G_GNUC_UNUSED)
{
    timer_state *state = &chip.timers[index_of(self)];
    prepare_access(self);
    state->is_paused = REG(self, PAUSE);
    if (offset == TIMEHW) {
        state->count = (uint64_t)REG(self, TIMEHW) << 32 | REG(self, TIMELW);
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

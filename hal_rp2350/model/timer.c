/* TIMER0. An alarm fires as the low half of the count becomes equal to it, and at no other time. */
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
    INTR = 0x3C,
    INTE = 0x40,
    INTF = 0x44,
    INTS = 0x48,
};
enum { ALARM_COUNT = 4, ALL_ALARMS = 0xF };

static uint64_t count;
static uint64_t counted_ticks; /* The generator's ticks up to which `count` holds. */
static bool is_paused;

static uint32_t status(void)
{
    return (REG(&timer, INTR) & REG(&timer, INTE)) | REG(&timer, INTF);
}

static uint64_t ticks_to_alarm(unsigned alarm)
{
    return (uint64_t)(uint32_t)(REG(&timer, ALARM + 4 * alarm) - count - 1) + 1;
}

static void catch_up(void)
{
    require_tick(TICK_TIMER0, "TIMER0");
    const uint64_t elapsed = is_paused ? 0 : now_ps / PS_PER_US - counted_ticks;
    counted_ticks = now_ps / PS_PER_US;
    count += elapsed;
}

static void ring(void *unused);
static event next_alarm = {.fire = ring};
static uint32_t next_alarms; /* Those that the event is for. */

static void plan(void)
{
    uint64_t soonest = NEVER;
    for (unsigned alarm = 0; alarm < ALARM_COUNT; alarm++) {
        irq_set_level(IRQ_TIMER0 + alarm, status() >> alarm & 1);
        if (REG(&timer, ARMED) >> alarm & 1 && ticks_to_alarm(alarm) <= soonest) {
            next_alarms = (ticks_to_alarm(alarm) == soonest ? next_alarms : 0) | 1U << alarm;
            soonest = ticks_to_alarm(alarm);
        }
    }
    if (soonest == NEVER || is_paused) {
        event_cancel(&next_alarm);
    } else {
        event_schedule(&next_alarm, (counted_ticks + soonest) * PS_PER_US - now_ps);
    }
}

static void ring(void *unused G_GNUC_UNUSED)
{
    catch_up();
    REG(&timer, ARMED) &= ~next_alarms;
    REG(&timer, INTR) |= next_alarms;
    plan();
}

static void reset(block *self G_GNUC_UNUSED)
{
    count = 0;
    counted_ticks = now_ps / PS_PER_US;
    is_paused = false;
    plan();
}

static uint32_t read_register(block *self, uint32_t offset)
{
    catch_up();
    switch (offset) {
    case TIMERAWH:
        return (uint32_t)(count >> 32);
    case TIMERAWL:
        return (uint32_t)count;
    case INTS:
        return status();
    default:
        return REG(self, offset);
    }
}

static void written(block *self, uint32_t offset, uint32_t before G_GNUC_UNUSED)
{
    catch_up();
    is_paused = REG(self, PAUSE);
    if (offset == TIMEHW) {
        count = (uint64_t)REG(self, TIMEHW) << 32 | REG(self, TIMELW);
    } else if (offset >= ALARM && offset < ARMED) {
        REG(self, ARMED) |= 1U << (offset - ALARM) / 4;
    }
    plan();
}

block timer = {
    .name = "TIMER0",
    .base = 0x400B0000,
    .reset_bit = RESET_TIMER0,
    .has_aliases = true,
    .registers =
        (const register_spec[]){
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
            {"DBGPAUSE", DBGPAUSE, READ_WRITE, 6, 6},
            {0},
        },
    .reset = reset,
    .read = read_register,
    .written = written,
};

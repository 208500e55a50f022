/* The clock, the alarm, and the harness's own timer. All count down, in 32 bits. */
#include "board.h"

#include <pawl/driver/counter.h>
#include <pawl/driver/extend.h>

typedef volatile struct {
    uint32_t control, value, reload, interrupt;
} cmsdk_timer;

typedef volatile struct {
    uint32_t load, value, control, interrupt;
} dual_timer;

#define CLOCK ((cmsdk_timer *)0x50000000)
#define ALARM ((cmsdk_timer *)0x50001000)
#define HARNESS ((dual_timer *)0x50002000)
#define WATCHDOG_LOAD PAWL_REGISTER(0x50081000)
#define WATCHDOG_CONTROL PAWL_REGISTER(0x50081008)

enum {
    TIMER_RUN = 1,
    TIMER_INTERRUPT = 8,
    DUAL_ONE_SHOT_WITH_INTERRUPT = 0xA3,
    CLOCK_BITS = 32,
    /* The watchdog lasts half a wrap, so a wait is at most a quarter. */
    WAIT_BITS = CLOCK_BITS - 1,
    LONGEST_WAIT_US = (1 << (WAIT_BITS - 1)) / TICKS_PER_US,
};

static uint64_t start_us;
static uint64_t ticks;
static uint64_t alarm_us = PAWL_NEVER_US;

void pawl_clock_start(void)
{
    CLOCK->reload = UINT32_MAX; /* This also sets its value. */
    /* A timer that reloads ends QEMU's skipping of idle time a whole period late. */
    ALARM->reload = 0;
    WATCHDOG_CONTROL = 1; /* Its interrupt is the NMI. */
}

void pawl_board_set_clock(uint64_t now_us)
{
    start_us = now_us - ticks / TICKS_PER_US;
}

void pawl_board_keep_alive(void)
{
    WATCHDOG_LOAD = UINT32_MAX / 2;
}

uint32_t pawl_clock_ticks(void)
{
    return ~CLOCK->value;
}

static uint64_t read_ticks(void)
{
    const uint32_t primask = pawl_primask();
    pawl_set_primask(1);
    ticks = pawl_extend(ticks, pawl_clock_ticks(), CLOCK_BITS);
    const uint64_t now = ticks;
    pawl_set_primask(primask);
    return now;
}

pawl_instant pawl_port_now(void)
{
    return (pawl_instant){start_us + read_ticks() / TICKS_PER_US};
}

pawl_instant pawl_now(void)
{
    pawl_harness_input_polled();
    return pawl_port_now();
}

/* At least one. The harness's timer always runs and reads the clock, so no wrap goes unseen. */
static uint32_t ticks_until(uint64_t time_us)
{
    const uint64_t now = read_ticks();
    const uint64_t since_start_us = time_us > start_us ? time_us - start_us : 0;
    const uint64_t next =
        pawl_narrow(now, pawl_times(pawl_us(since_start_us), TICKS_PER_US).us, WAIT_BITS);
    return next > now ? (uint32_t)(next - now) : 1;
}

static void arm_alarm(void)
{
    ALARM->control = 0;
    ALARM->value = ticks_until(alarm_us);
    ALARM->control = TIMER_RUN | TIMER_INTERRUPT;
}

void pawl_port_alarm_by(pawl_instant deadline)
{
    if (deadline.us < alarm_us) {
        alarm_us = deadline.us;
        arm_alarm();
    }
}

uint64_t pawl_board_alarm_us(void)
{
    return alarm_us;
}

void pawl_clock_alarm_interrupt(void)
{
    ALARM->control = 0;
    ALARM->interrupt = 1;
    if (alarm_us <= pawl_port_now().us) {
        alarm_us = PAWL_NEVER_US;
        pawl_alarm_rang();
    } else if (alarm_us != PAWL_NEVER_US) {
        arm_alarm();
    }
}

void pawl_board_pause_clock(void)
{
    CLOCK->control = 0;
    ALARM->control = 0;
    HARNESS->control = 0;
    pawl_meter_before_harness();
}

/* QEMU skips idle time only as far as one timer reaches, so a year would take millions of waits.
   The harness looks at busy firmware far sooner than this, so the firmware is idle. */
static void skip_to_last_wait(uint64_t harness_us)
{
    const uint64_t wake_us = pawl_min_us(harness_us, alarm_us);
    if (wake_us != PAWL_NEVER_US && wake_us > pawl_after_us(pawl_port_now().us, LONGEST_WAIT_US) &&
        !pawl_counters_are_awaited()) {
        pawl_board_set_clock(wake_us - LONGEST_WAIT_US / 2);
    }
}

/* A stopped timer starts again on a whole tick, so the length of a pause leaves no trace. */
void pawl_board_resume_clock(uint64_t harness_us)
{
    pawl_meter_after_harness();
    HARNESS->interrupt = 1;
    pawl_nvic_write(PAWL_NVIC_UNPEND, PAWL_BOARD_HARNESS_IRQ);
    skip_to_last_wait(harness_us);
    HARNESS->load = ticks_until(harness_us);
    ALARM->value = ticks_until(alarm_us);
    const uint32_t alarm_control = alarm_us == PAWL_NEVER_US ? 0 : TIMER_RUN | TIMER_INTERRUPT;

    /* The clock goes first, so that neither timer is early. */
    CLOCK->control = TIMER_RUN;
    ALARM->control = alarm_control;
    HARNESS->control = DUAL_ONE_SHOT_WITH_INTERRUPT;
}

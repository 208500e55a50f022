/* The harness's hold on time. TIMER0's other alarms bring its looks and catch a masked hang. TIMER1
   counts cycles for a search, whose landings come as the NMI: hardware does not wait for a mask to
   be lifted, and the drivers' masked code is where that matters most. */
#include "board.h"

/* One bit for each interrupt that comes as the NMI. */
#define NMI_SOURCES PAWL_REGISTER(0xE0080000)

enum {
    HARNESS_ALARM = PAWL_BOARD_HARNESS_IRQ,
    HANG_ALARM = 2,
    /* The harness serves USB and shows that it is alive this often, even in a long sleep. */
    LONGEST_WAIT_US = 250000,
    HANG_US = 2 * LONGEST_WAIT_US,

    LANDING_ALARM = 0,
    LANDING_BIT = 1 << LANDING_ALARM,
};

static uint32_t count_cycles(void)
{
    return CYCLE_COUNTER->raw_low;
}

static void land_after(uint32_t cycles)
{
    CYCLE_COUNTER->alarm[LANDING_ALARM] = count_cycles() + cycles;
    if (cycles == UINT32_MAX) {
        CYCLE_COUNTER->armed = LANDING_BIT;
    }
}

static bool take_landing(void)
{
    const uint32_t raised = CYCLE_COUNTER->raised & LANDING_BIT;
    CYCLE_COUNTER->raised = raised;
    return raised && !(TIMER->status & 1U << HANG_ALARM);
}

static const pawl_landing_board landings = {count_cycles, land_after, CYCLES_PER_US, take_landing};

void pawl_board_clock_start(void)
{
    pawl_timer_prepare_cycle_counter();
    pawl_board_pause_clock();
    CYCLE_COUNTER->enabled = LANDING_BIT;
    SET_BITS(TIMER->enabled, 1U << HARNESS_ALARM | 1U << HANG_ALARM);
    NMI_SOURCES = 1U << (IRQ_TIMER + HANG_ALARM) | 1U << (IRQ_TIMER1 + LANDING_ALARM);
    pawl_landing_on_board = &landings;
}

static void postpone_hang(uint64_t now_us)
{
    TIMER->alarm[HANG_ALARM] = (uint32_t)now_us + HANG_US;
}

void pawl_board_set_clock(uint64_t now_us)
{
    postpone_hang(now_us);
    TIMER->write_low = (uint32_t)now_us;
    TIMER->write_high = (uint32_t)(now_us >> 32);
}

void pawl_board_pause_clock(void)
{
    CYCLE_COUNTER->pause = true;
    TIMER->pause = true;
}

void pawl_board_resume_clock(uint64_t harness_us)
{
    const pawl_instant now = pawl_port_now();
    const uint64_t wait_us = pawl_between(now, (pawl_instant){harness_us}).us;
    pawl_timer_disarm(HARNESS_ALARM);
    pawl_timer_arm(HARNESS_ALARM, now.us + (wait_us < LONGEST_WAIT_US ? wait_us : LONGEST_WAIT_US));
    /* A line that is still high stays pending, so an alarm that is already due is not lost. */
    pawl_nvic_write(PAWL_NVIC_UNPEND, PAWL_BOARD_HARNESS_IRQ);
    TIMER->pause = false;
    CYCLE_COUNTER->pause = false;
}

uint64_t pawl_board_alarm_us(void)
{
    return pawl_timer_alarm_us();
}

void pawl_board_keep_alive(void)
{
    postpone_hang(pawl_port_now().us);
    pawl_board_link_serve();
}

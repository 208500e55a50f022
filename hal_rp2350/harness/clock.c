/* The harness's hold on time. TIMER0's other alarms bring its looks and catch a masked hang. */
#include "board.h"

/* One bit for each interrupt that comes as the NMI. */
#define NMI_SOURCES PAWL_REGISTER(0xE0080000)

enum {
    HARNESS_ALARM = PAWL_BOARD_HARNESS_IRQ,
    HANG_ALARM = 2,
    /* The harness serves USB and shows that it is alive this often, even in a long sleep. */
    LONGEST_WAIT_US = 250000,
    HANG_US = 2 * LONGEST_WAIT_US,
};

void pawl_board_clock_start(void)
{
    pawl_timer_prepare_cycle_counter();
    pawl_board_pause_clock();
    SET_BITS(TIMER->enabled, 1U << HARNESS_ALARM | 1U << HANG_ALARM);
    NMI_SOURCES = 1U << (IRQ_TIMER + HANG_ALARM);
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

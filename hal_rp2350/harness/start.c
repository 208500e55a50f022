/* Under the harness: the drivers' interrupts, the harness's alarms, and all before main. */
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

pawl_vector pawl_board_handlers[PAWL_PORT_IRQ_COUNT] = {
    [IRQ_TIMER + FIRMWARE_ALARM] = pawl_timer_interrupt,
    [IRQ_DMA] = pawl_dma_interrupt,
    [IRQ_PINS] = pawl_pins_interrupt,
    [IRQ_UART0 + CONSOLE_UART] = pawl_uart_driver_interrupt,
};

void pawl_board_run_handler(unsigned irq)
{
    pawl_board_handlers[irq]();
}

void pawl_board_set_clock(uint64_t now_us)
{
    TIMER->write_low = (uint32_t)now_us;
    TIMER->write_high = (uint32_t)(now_us >> 32);
}

void pawl_board_pause_clock(void)
{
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
}

uint64_t pawl_board_alarm_us(void)
{
    return pawl_timer_alarm_us();
}

void pawl_board_keep_alive(void)
{
    pawl_timer_arm(HANG_ALARM, pawl_port_now().us + HANG_US);
    pawl_board_link_serve();
}

void pawl_port_start(void)
{
    pawl_chip_start();
    pawl_board_pause_clock();
    SET_BITS(TIMER->enabled, 1U << HARNESS_ALARM | 1U << HANG_ALARM);
    NMI_SOURCES = 1U << (IRQ_TIMER + HANG_ALARM);
    pawl_board_console_start();
    pawl_board_link_start();
    pawl_faults_start((pawl_address_range){0x10000000, 0x10400000},
                      (pawl_address_range){0x20000000, 0x20082000},
                      (pawl_address_range){0x40000000, 0xE0000000});
    pawl_device_start_interrupts();
    pawl_device_start();
    pawl_run_main();
}

/* The drivers' interrupts, and all that comes before main. */
#include "board.h"

#include <pawl/harness/soft_io.h>

pawl_vector pawl_board_handlers[PAWL_PORT_IRQ_COUNT] = {
    [IRQ_ALARM] = pawl_clock_alarm_interrupt,
    [IRQ_PINS] = pawl_soft_pins_interrupt,
    [IRQ_IO] = pawl_soft_io_interrupt,
    [IRQ_UART_RECEIVE] = pawl_board_uart_receive_interrupt,
    [IRQ_UART_TRANSMIT] = pawl_board_uart_transmit_interrupt,
};

void pawl_harness_pend_pins(void)
{
    pawl_nvic_write(PAWL_NVIC_PENDING, IRQ_PINS);
}

void pawl_harness_pend_io(void)
{
    pawl_nvic_write(PAWL_NVIC_PENDING, IRQ_IO);
}

/* This target has no drivers of its own that would go untested. */
void pawl_board_stands_in(void)
{
}

void pawl_port_start(void)
{
    pawl_faults_start((pawl_address_range){0x10000000, 0x10400000},
                      (pawl_address_range){0x38000000, 0x38400000},
                      (pawl_address_range){0x40000000, 0x60000000});
    pawl_semihosting_start();
    pawl_device_start_interrupts();
    pawl_board_uart_start();
    pawl_clock_start();
    const pawl_setup *setup = pawl_device_start();
    pawl_soft_io_limit_console(setup->baud);
    if (setup->measure) {
        pawl_meter_start();
    }
    pawl_run_main();
}

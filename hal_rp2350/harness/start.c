/* Under the harness: the drivers' interrupts, and all that comes before main. */
#include "board.h"

#include <pawl/harness/soft_io.h>

/* The last spare interrupt. */
enum { IRQ_IO = PAWL_PORT_IRQ_COUNT - 1 };

pawl_vector pawl_board_handlers[PAWL_PORT_IRQ_COUNT] = {
    [IRQ_TIMER + FIRMWARE_ALARM] = pawl_timer_interrupt,
    [IRQ_DMA] = pawl_dma_interrupt,
    [IRQ_PINS] = pawl_pins_interrupt,
    [IRQ_UART0 + CONSOLE_UART] = pawl_uart_driver_interrupt,
    [IRQ_IO] = pawl_soft_io_interrupt,
};

void pawl_harness_pend_io(void)
{
    pawl_nvic_write(PAWL_NVIC_PENDING, IRQ_IO);
}

void pawl_board_stands_in(void)
{
    static bool has_told;
    if (!has_told) {
        has_told = true;
        pawl_link_tell(&(pawl_message){
            .kind = PAWL_MESSAGE_CAVEAT,
            .text = pawl_text_of("Virtual parts stood in above the drivers for the buses, PWM, the "
                                 "ADC, the second UART and storage, so those drivers did not run; "
                                 "`--target pico2-model` runs them.")});
    }
}

void pawl_board_run_handler(unsigned irq)
{
    pawl_board_handlers[irq]();
}

void pawl_port_start(void)
{
    pawl_chip_start();
    pawl_board_clock_start();
    pawl_board_console_start();
    pawl_board_link_start();
    pawl_faults_start((pawl_address_range){0x10000000, 0x10400000},
                      (pawl_address_range){0x20000000, 0x20082000},
                      (pawl_address_range){0x40000000, 0xE0000000});
    pawl_device_start_interrupts();
    pawl_device_start();
    pawl_run_main();
}

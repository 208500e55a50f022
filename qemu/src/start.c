/* The vector table, and all that comes before and after main. */
#include "board.h"

#include <assert.h>
#include <picotls.h>
#include <stdlib.h>

int main(int argc, char **argv);

/* NOLINTBEGIN(bugprone-reserved-identifier): the C library names these. */
void __libc_init_array(void);

void __assert_func(const char *file, int line, const char *function __attribute__((unused)),
                   const char *condition)
{
    pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", &(pawl_site){file, condition, (uint32_t)line},
              NULL);
}
/* NOLINTEND(bugprone-reserved-identifier) */

void abort(void)
{
    pawl_fail(PAWL_FAULT_CRASH, "abort was called", NULL, NULL);
}

extern char pawl_tls_start[];

#define IRQ(number) (PAWL_SYSTEM_VECTORS + (number))

__attribute__((section(".vectors"), used)) const pawl_vector pawl_vectors[] = {
    (pawl_vector)pawl_stack_top,
    pawl_reset,
    pawl_board_watchdog_vector,
    [3 ... IRQ(-1)] = pawl_fault_vector,
    [IRQ(0)... IRQ(IRQ_HARNESS - 1)] = pawl_board_interrupt_vector,
    [IRQ(IRQ_HARNESS)] = pawl_board_harness_vector,
    [IRQ(IRQ_HARNESS + 1)... IRQ(PAWL_PORT_IRQ_COUNT - 1)] = pawl_board_interrupt_vector,
};

void pawl_port_start(void)
{
    _set_tls(pawl_tls_start);
    pawl_faults_start((pawl_address_range){0x10000000, 0x10400000},
                      (pawl_address_range){0x38000000, 0x38400000},
                      (pawl_address_range){0x40000000, 0x60000000});
    pawl_semihosting_start();
    pawl_board_interrupts_start();
    pawl_board_uart_start();

    const pawl_setup *setup = pawl_player_connect();
    pawl_board_harness_start(setup);
    if (setup->measure) {
        pawl_meter_start();
    }
    __libc_init_array();
    static char *arguments[] = {"firmware", NULL};
    exit(main(1, arguments));
}

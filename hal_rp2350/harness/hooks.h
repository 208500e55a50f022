/* Under the harness: how it learns what the drivers do. */
#pragma once

#include "../src/chip.h"

#include <pawl_board.h>

/* UART0 is kept for the link. */
enum { CONSOLE_UART = 1 };

#define pawl_hook_input_polled pawl_harness_input_polled
#define pawl_hook_clock_read pawl_harness_input_polled
#define pawl_hook_cycle_alarm(is_awaited) ((void)(is_awaited))
#define pawl_hook_set_handler(irq, handler) (pawl_board_handlers[irq] = (handler))

/* The harness runs the cycle counter whenever the firmware's clock runs. */
#define pawl_hook_prepare_cycle_counter() ((void)0)
#define pawl_hook_run_cycle_counter(runs) ((void)(runs))

/* These enclose every change to a pin. */
uint32_t pawl_hook_before_pin(unsigned pin);
void pawl_hook_after_pin(unsigned pin, uint32_t state);

void pawl_hook_pin_read(unsigned pin);

/* A transfer has begun. The channel is null if it reads from the console. The output is null unless
   it writes there. */
void pawl_hook_dma_started(dma_channel_registers *channel, const void *console_output, size_t size);
void pawl_hook_dma_aborted(dma_channel_registers *channel);

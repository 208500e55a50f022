/* The firmware alone: nothing watches the drivers. */
#pragma once

#include "../src/chip.h"

enum { CONSOLE_UART = 0 };

#define pawl_hook_input_polled() ((void)0)
#define pawl_hook_pin_read(pin) ((void)0)
#define pawl_hook_alarm_moved() ((void)0)
#define pawl_hook_set_handler pawl_nvic_set_vector
#define pawl_hook_prepare_cycle_counter pawl_timer_prepare_cycle_counter
#define pawl_hook_run_cycle_counter(runs) (CYCLE_COUNTER->pause = !(runs))
#define pawl_hook_before_pin(pin) 0U
#define pawl_hook_after_pin(pin, state) ((void)(state))
#define pawl_hook_dma_started(channel, console_output, size) ((void)(console_output))
#define pawl_hook_dma_aborted(channel) ((void)0)

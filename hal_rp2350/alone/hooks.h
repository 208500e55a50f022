/* The firmware alone: nothing watches the drivers, but the model is told what no register shows. */
#pragma once

#include "../link/model_calls.h"
#include "../src/chip.h"

#include <pawl_host.h>

enum { CONSOLE_UART = 0 };

#define pawl_hook_input_polled() ((void)0)
#define pawl_hook_pin_read(pin) ((void)0)
#define pawl_hook_clock_read() pawl_host_ask(PAWL_MODEL_READ_CLOCK, 0)
#define pawl_hook_cycle_alarm(is_awaited) pawl_host_ask(PAWL_MODEL_CYCLE_ALARM, is_awaited)
#define pawl_hook_set_handler(irq, handler) pawl_nvic_set_vector(PAWL_IRQ_VECTOR(irq), handler)
#define pawl_hook_prepare_cycle_counter pawl_timer_prepare_cycle_counter
#define pawl_hook_run_cycle_counter(runs) (CYCLE_COUNTER->pause = !(runs))
#define pawl_hook_before_pin(pin) 0U
#define pawl_hook_after_pin(pin, state) ((void)(state))
#define pawl_hook_dma_started(channel, console_output, size) ((void)(console_output))
#define pawl_hook_dma_aborted(channel) ((void)0)

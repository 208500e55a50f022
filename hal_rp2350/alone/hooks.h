/* The firmware alone: nothing watches the drivers. */
#pragma once

#include "../src/chip.h"

enum { CONSOLE_UART = 0 };

#define pawl_hook_input_polled() ((void)0)
#define pawl_hook_alarm_moved() ((void)0)
#define pawl_hook_before_pin(pin) 0U
#define pawl_hook_after_pin(pin, state) ((void)(state))
#define pawl_hook_dma_started(channel, console_output, size) ((void)(console_output))

/* The target `m33`: what its port, which runs on the machine, and its board agree on. */
#pragma once

#include <pawl/harness/host_call.h>

/* Where a call has two arguments, the first is the low word. */
typedef enum {
    PAWL_M33_NOW = PAWL_HOST_BOARD, /* Gives the time, for the core's own use. */
    PAWL_M33_READ_CLOCK,            /* The same for the firmware, which may be polling it. */
    PAWL_M33_ALARM_BY,              /* The deadline. */
    PAWL_M33_GPIO_INPUT,            /* These are the functions of <pawl/port/port.h>. */
    PAWL_M33_GPIO_OUTPUT,
    PAWL_M33_GPIO_READ,
    PAWL_M33_GPIO_WRITE,
    PAWL_M33_GPIO_TOGGLE,
    PAWL_M33_GPIO_HOLD_LOW,
    PAWL_M33_GPIO_LISTEN,
    PAWL_M33_DRIVE_PIN,  /* pawl_harness_drive_pin */
    PAWL_M33_TAKE_EDGES, /* Gives a pin, and its edges or none. */
    PAWL_M33_UART_GET,   /* Gives a byte, and whether there was one. */
    PAWL_M33_UART_PUT,
    PAWL_M33_UART_LISTEN,
    PAWL_M33_UART_ROOM_IN, /* Gives the microseconds until the transmitter takes a byte. */
    PAWL_M33_WATCHDOG_FEED,
    PAWL_M33_WATCHDOG_CAUSED_RESET,
    PAWL_M33_SOFT_IO, /* A pawl_soft_request, with the address of its data in r2. */
} pawl_m33_call;

/* The firmware's lines are the first interrupts, and the board's follow. */
#define PAWL_M33_LINE_COUNT 240
#define PAWL_M33_IRQ_COUNT (PAWL_M33_LINE_COUNT + 5)

/* What the parts of the QEMU port share. */
#pragma once

#include <pawl_board.h>

enum {
    IRQ_ALARM = 4, /* CMSDK timer 1 */
    IRQ_PINS = 16, /* Like the firmware's lines, these two have no device behind them. */
    IRQ_IO = 31,
    IRQ_UART_RECEIVE = 32,
    IRQ_UART_TRANSMIT = 33,
};

/* QEMU gives an instruction 128 ns and a timer's tick 50 ns. Calling 256 ticks a microsecond makes
   that a core of 100 million instructions a second, whose every instruction a timer can count. */
enum { TICKS_PER_US = 256 };

/* ---- clock.c ---- */

void pawl_clock_start(void);

/* The low half of the ticks since the start. */
uint32_t pawl_clock_ticks(void);

void pawl_clock_alarm_interrupt(void);

/* ---- uart.c ---- */

void pawl_board_uart_start(void);
void pawl_board_uart_receive_interrupt(void);
void pawl_board_uart_transmit_interrupt(void);

/* ---- meter.c ---- */

void pawl_meter_start(void);
void pawl_meter_before_harness(void);
void pawl_meter_after_harness(void);

/* ---- semihosting.c ---- */

void pawl_semihosting_start(void);

/* Puts a byte on the line into the console's UART. */
void pawl_semihosting_send_to_uart(uint8_t byte);

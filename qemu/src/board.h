/* What the parts of the QEMU port share. */
#pragma once

#include <pawl/harness.h>
#include <pawl/port.h>
#include <pawl_faults.h>

enum {
    IRQ_ALARM = 4,   /* CMSDK timer 1 */
    IRQ_HARNESS = 5, /* The dual timer */
    IRQ_PINS = 16,   /* Like the firmware's lines, it has no device behind it. */
    IRQ_UART_RECEIVE = 32,
    IRQ_UART_TRANSMIT = 33,
};

/* QEMU gives an instruction 128 ns and a timer's tick 50 ns. Calling 256 ticks a microsecond makes
   that a core of 100 million instructions a second, whose every instruction a timer can count. */
enum { TICKS_PER_US = 256, INSTRUCTIONS_PER_US = 100 };

/* ---- clock.c ---- */

void pawl_clock_start(uint64_t first_us);

/* The low half of the ticks since the start. */
uint32_t pawl_clock_ticks(void);

/* The deadline that the alarm is set for, or PAWL_NEVER_US. */
uint64_t pawl_clock_alarm_us(void);
void pawl_clock_alarm_interrupt(void);

/* Stops all three timers, and starts them again. The harness's interrupt then comes at
   `harness_us`, or sooner if that is far off. */
void pawl_clock_pause(void);
void pawl_clock_resume(uint64_t harness_us);

/* ---- harness.c ---- */

extern pawl_activity pawl_board_activity;

void pawl_board_harness_start(const pawl_setup *given);
void pawl_board_note_output(void);
void pawl_board_harness_vector(void);
void pawl_board_watchdog_vector(void);

/* The harness works between these two: masked, with the clock stopped, and unseen by the meter.
   They nest. */
uint32_t pawl_board_pause(void);
void pawl_board_resume(uint32_t state);

/* ---- interrupts.c ---- */

void pawl_board_interrupts_start(void);
void pawl_board_interrupt_vector(void);

/* Whether an interrupt of the firmware's or of a driver's would preempt now, but for the mask. */
bool pawl_board_interrupt_due(void);

/* Whether one of the firmware's lines could preempt the code that runs that vector. */
bool pawl_board_preemptible(unsigned vector);

/* ---- uart.c ---- */

void pawl_board_uart_start(void);
void pawl_board_uart_receive_interrupt(void);
void pawl_board_uart_transmit_interrupt(void);

/* ---- meter.c ---- */

typedef struct {
    uint32_t entered_at; /* 0 outside handlers, and once a task runs. */
} pawl_meter_context;

void pawl_meter_start(void);
pawl_meter_context pawl_meter_enter_handler(unsigned irq);
void pawl_meter_leave_handler(pawl_meter_context preempted);
void pawl_meter_before_harness(void);
void pawl_meter_after_harness(void);

/* ---- semihosting.c ---- */

void pawl_semihosting_start(void);

/* Puts a byte on the line into the console's UART. */
void pawl_semihosting_send_to_uart(uint8_t byte);

/* Between the harness that every Cortex-M device shares and the board that it runs on.

   The board's <pawl_port.h> also defines PAWL_BOARD_HARNESS_IRQ, the interrupt of the harness's own
   timer, and PAWL_BOARD_INSTRUCTIONS_PER_US. */
#pragma once

#include <pawl/harness/harness.h>
#include <pawl/harness/transmitter.h>
#include <pawl/port/port.h>
#include <pawl_faults.h>

PAWL_BEGIN_DECLS

/* ---- The board, called by the harness ---- */

/* The drivers' handlers, which start enabled. The harness adds the firmware's. */
extern pawl_vector pawl_board_handlers[PAWL_PORT_IRQ_COUNT];

/* Calls the handler of that interrupt. */
void pawl_board_run_handler(unsigned irq);

/* Sets the firmware's clock, which stands still until the first resume. */
void pawl_board_set_clock(uint64_t now_us);

/* Stops the firmware's clock and the harness's timer, and starts them again. The harness's
   interrupt then comes at `harness_us`, or sooner if that is far off. */
void pawl_board_pause_clock(void);
void pawl_board_resume_clock(uint64_t harness_us);

/* The deadline that the firmware's alarm is set for, or PAWL_NEVER_US. */
uint64_t pawl_board_alarm_us(void);

/* When the console's transmitter next needs the board, or PAWL_NEVER_US; and what it does then. */
uint64_t pawl_board_console_due_us(void);
void pawl_board_console_serve(void);

/* The firmware calls on a software peripheral, in place of one of the chip's. */
void pawl_board_stands_in(void);

/* The harness has got to run. If it long does not, the board raises the NMI. */
void pawl_board_keep_alive(void);

/* ---- The harness, called by the board ---- */

/* The board's start calls these in turn, and then pawl_run_main. The second greets the client. */
void pawl_device_start_interrupts(void);
const pawl_setup *pawl_device_start(void);

/* The bodies of the next two. They return masked. */
void pawl_device_stop_time(void);
void pawl_device_restart_time(void);

/* The harness works between these two: masked, and with the clock stopped. They nest. */
static inline uint32_t pawl_device_pause(void)
{
    const uint32_t state = pawl_primask();
    pawl_device_stop_time();
    return state;
}

static inline void pawl_device_resume(uint32_t state)
{
    pawl_device_restart_time();
    pawl_set_primask(state);
}

/* A board's UART sends in no time, so this sets the pace. Call the next three masked. */
extern pawl_transmitter pawl_device_transmitter;

/* Whether the transmitter would take a byte. It does not stop the clock, so a loop may poll it. */
bool pawl_device_can_output(void);

/* Asks for the transmitter's interrupt. Returns true if that is due at once. */
bool pawl_device_listen_for_room(void);

/* The firmware writes these bytes to its console. Returns how many the transmitter took. */
size_t pawl_device_output(const void *bytes, size_t size);

/* ---- Within the harness ---- */

/* When the parts or the software peripherals must be served, and doing that. */
extern uint64_t pawl_device_io_us;
void pawl_device_serve_io(void);

void pawl_device_harness_vector(void);
void pawl_device_nmi_vector(void);

/* Whether an interrupt of the firmware's or of a driver's, or a switch of threads, would preempt
   now, but for the mask. */
bool pawl_device_interrupt_due(void);

/* Whether one of the firmware's lines or threads could preempt the code that runs that vector. */
bool pawl_device_preemptible(unsigned vector);

PAWL_END_DECLS

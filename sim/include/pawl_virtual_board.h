/* The virtual board: a clock with one alarm, and a console. Its pins, its watchdog and its other
   peripherals are the player's software ones. Both the native simulator and the machine sit on it.
 */
#pragma once

#include <pawl/harness/transmitter.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

/* In the order in which they are served. */
typedef enum {
    PAWL_VIRTUAL_ALARM,
    PAWL_VIRTUAL_PINS,
    PAWL_VIRTUAL_UART_RECEIVE,
    PAWL_VIRTUAL_UART_TRANSMIT,
    PAWL_VIRTUAL_IO,
    PAWL_VIRTUAL_INTERRUPTS,
} pawl_virtual_interrupt;

typedef struct {
    uint64_t now_us;
    uint64_t alarm_us;
    /* When the transmitter next interrupts, or has room for firmware that it has turned away; or
       the next, if that is sooner. */
    uint64_t devices_us;
    uint64_t io_us; /* When the parts or the software peripherals must be served. */
    pawl_transmitter transmitter;
    uint64_t awaits_input;
} pawl_virtual_board;

extern pawl_virtual_board pawl_virtual;

/* ---- The processor, called by the board ---- */

/* Makes it pending. */
void pawl_virtual_raise(pawl_virtual_interrupt interrupt);

/* The player is due, and its time has come. */
void pawl_virtual_run_player(void);

/* Calls pawl_soft_io_serve. */
uint64_t pawl_virtual_serve_io(void);

/* The transmitter has taken these bytes. */
void pawl_virtual_transmitted(const char *bytes, size_t size);

/* ---- Time ---- */

void pawl_virtual_start(uint64_t start_us, uint32_t baud);

/* When the alarm or a device is next due. */
static inline uint64_t pawl_virtual_due_us(void)
{
    return pawl_virtual.alarm_us < pawl_virtual.devices_us ? pawl_virtual.alarm_us
                                                           : pawl_virtual.devices_us;
}

void pawl_virtual_ring_alarm(void);

static inline void pawl_virtual_alarm_by(uint64_t deadline_us)
{
    if (deadline_us < pawl_virtual.alarm_us) {
        pawl_virtual.alarm_us = deadline_us;
        if (deadline_us <= pawl_virtual.now_us) {
            pawl_virtual_ring_alarm();
        }
    }
}

/* Moves time to the next thing that is due, and makes that happen; or else to `limit_us`. Returns
   false if there is no limit and nothing will ever be due. */
bool pawl_virtual_advance(uint64_t limit_us);

/* ---- The console, beyond the UART of <pawl/port/port.h> ---- */

/* Returns how many bytes the transmitter took. */
size_t pawl_virtual_transmit(const char *bytes, size_t size);

/* Its firmware may try again in a loop, which room then ends. */
void pawl_virtual_note_refusal(void);

PAWL_END_DECLS

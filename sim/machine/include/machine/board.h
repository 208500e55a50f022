/* Between the machine and the board that its CPU sits on. A program links one board.

   The board also supplies the player's pawl_harness_drive_pin and pawl_harness_serial_arrived, and
   records an event for each change of a pin. It names all its state to state.h. */
#pragma once

#include "memory.h"

#include <pawl/check.h>
#include <pawl/harness/protocol.h>

typedef struct {
    const char *name; /* Of its target. */
    memory_range flash;
    unsigned irq_count;
    unsigned priority_bits;
    unsigned first_line, line_count; /* The interrupts that are the firmware's lines. */
    bool takes_declarations;         /* Of more memory, and the like. */

    /* Optional. It may refuse a store to the registers of nvic.h. */
    void (*vet_system_store)(uint32_t address, uint32_t value);

    /* Optional. Adds to the clock and to all else that holds a time, modulo 2^64, and forgets the
       times that can no longer matter. */
    void (*shift_clock)(uint64_t by_us);

    /* Optional. Puts the hardware as it is after that reset. */
    void (*reset)(pawl_reset_cause cause);
} board_description;

extern const board_description board;

/* ---- The board, called by the machine ---- */

/* Maps all memory but the flash, which holds the image by now, and comes out of reset. In a search,
   code must take no time. */
void board_start(bool is_searched);

/* main is next. The firmware's clock must now read `start_us`. */
void board_begin(const pawl_setup *setup);

/* Accesses to the ranges that it has mapped as devices. */
uint32_t board_read(uint32_t address, unsigned size);
void board_write(uint32_t address, unsigned size, uint32_t value);

/* A host call from PAWL_HOST_BOARD on, or PAWL_HOST_OUTPUT. Returns its result. */
uint64_t board_call(unsigned number, uint64_t argument);

/* A part is about to drive its pins, though no time passes. */
void board_touch(void);

/* By the firmware's clock, up to its first restart. */
uint64_t board_now_us(void);

/* When the hardware next does something by itself, when the clock's alarm rings, and when the
   watchdog runs out; or never. */
uint64_t board_due_us(void);
uint64_t board_alarm_us(void);
uint64_t board_watchdog_us(void);

/* Moves time to the next thing that is due, the player included, and makes that happen; or else to
   `limit_us`. Returns false if there is no limit and nothing will ever be due. */
bool board_advance(uint64_t limit_us);

/* How late, because code takes time, a step may find what was due; 0 if code takes none. */
uint64_t board_slack_us(void);

/* The step has come that it asked for with machine_plan_board_look. */
void board_look(void);

/* ---- The machine, called by the board ---- */

/* For a board on which code takes time. UINT64_MAX asks for nothing. */
void machine_plan_board_look(uint64_t step);

/* Runs the player, once it is due and the firmware has settled. Returns true if that has given the
   firmware something new to react to. */
bool machine_run_player(void);

/* The firmware is about to read its clock. If it is polling that, time moves on by a microsecond.
 */
void machine_read_clock(void);

/* The watchdog has run out. Returns true if that is expected, and the firmware then starts again.
 */
bool machine_survives_watchdog(void);

/* The firmware's clock, which starts anew at each reset; and a time on it, by board_now_us. */
uint64_t machine_clock_us(void);
uint64_t machine_board_time_us(uint64_t clock_us);

/* The firmware sets a timer. A board that can shift its clock must tell of each. */
void machine_note_timer(uint64_t deadline_us);

/* The board is about to call on the player, and so change it. */
void machine_touch_player(void);

/* The console has taken these bytes from the firmware. */
void machine_output(const char *bytes, size_t size);

_Noreturn void machine_fail(pawl_fault fault, const char *message);

/* The board's own hardware has touched RAM, which a search must know. */
void machine_note_dma(uint32_t address, uint32_t size, bool is_write);

/* Whether the image knows nothing of Pawl. It has then brought its own flash and RAM. */
bool machine_is_foreign(void);

/* Whether the CPU runs code, and neither sleeps nor waits. */
bool machine_runs_code(void);

/* Whether thread mode is inside an executor that nothing but a handler can preempt. */
bool machine_is_held_by_task(void);

/* The firmware is heeding the outside world. Under a scenario its work so far then does not count
   against the work limit, which is for firmware that keeps the steps waiting. */
void machine_excuse_work(void);

/* Plays, searches or replays, as the arguments say. It is the body of the program's main. */
_Noreturn void machine_main(int argc, char **argv);

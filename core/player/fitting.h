/* The parts that a scenario has fitted, as the player keeps them. */
#pragma once

#include "player.h"

#include <pawl/harness/parts.h>

/* The first bytes of a transfer. */
typedef struct {
    pawl_transfer_summary summary;
    uint64_t start_us;
    uint8_t bytes[2][PAWL_TRANSFER_KEPT]; /* Written, and read. */
} pawl_capture;

/* Each of its times is 0 while it has none. */
typedef struct pawl_fitting {
    pawl_part part;
    const pawl_part_kind *kind;
    pawl_wiring wiring; /* Its faults count down. */
    uint64_t wake_us;
    pawl_pulsing_origin origin;
    uint64_t held_us[2]; /* Until when it holds its data line low, and its clock. */
    uint64_t stuck_us;   /* Since when it holds its data line. */
    uint64_t byte_us;    /* When the byte that it sends arrives. */
    pawl_terminal *terminal;
    uint32_t naks, nak_place; /* For so many transfers: at the address, or at the byte from 1. */
    uint32_t stretches, stretch_us;
    uint32_t refused_place; /* In this transfer, plus 1. */
    uint8_t number;
    uint8_t
        unmet_faults; /* A bit for each kind that no transfer has met since a step injected it. */
    bool is_selected, listens, drives_pins;
    pawl_capture capture;
    int32_t told[PAWL_CONTROLS_MAX];
    char name[32];
} pawl_fitting;

extern pawl_fitting *pawl_fittings[PAWL_PARTS_MAX];

#define PAWL_FOR_EACH_FITTING(it)                                                                  \
    for (pawl_fitting *const *it##_at = pawl_fittings, *it;                                        \
         it##_at != pawl_fittings + pawl_part_count && (it = *it##_at); it##_at++)

/* It refuses a number that is none. */
pawl_fitting *pawl_fitting_at(uint64_t number);

int32_t pawl_fitting_get(const pawl_fitting *fitting, const pawl_control *control, uint32_t index);

/* Stores the values of a PAWL_STEP_SET_CONTROL. */
void pawl_fitting_set(pawl_fitting *fitting, const pawl_message *step);

/* The part's code has run, and its controls may have changed. */
void pawl_fitting_settle(pawl_fitting *fitting);

_Noreturn void pawl_fitting_fail(const pawl_fitting *fitting, const char *reason);

/* The time on the wires: while the parts are served, that of what is being served. */
uint64_t pawl_parts_now_us(void);

extern const pawl_part_services pawl_fitting_services;

/* Part 0 is the steps. What they drive on a pin replaces what parts did, and the reverse. */
void pawl_drive_pin_as(unsigned part, unsigned pin, unsigned level);

void pawl_analog_wire_drive(unsigned pin, int32_t microvolts);

/* ---- bus_wires.c ---- */

void pawl_bus_wires_start(void);
void pawl_spi_wire_see_pin(pawl_fitting *fitting, unsigned pin, bool level);
void pawl_bus_wires_reset(pawl_fitting *fitting, bool loses_power);
void pawl_fitting_inject(pawl_fitting *fitting, pawl_bus_fault fault, uint32_t times,
                         uint32_t place, uint32_t duration_us);

/* Of a PAWL_EVENT_TRANSFER; null if that is long past. */
const pawl_capture *pawl_capture_of(const pawl_event *event);

/* ---- serial_wires.c ---- */

/* Takes all of the text, or none if there is no room. */
bool pawl_serial_wire_send(pawl_fitting *fitting, pawl_text text);
void pawl_serial_wire_deliver(pawl_fitting *fitting);

/* ---- storage_chip.c ---- */

unsigned pawl_storage_chip_tears(void);
void pawl_storage_chip_reset(bool loses_power, unsigned tear);
void pawl_storage_chip_shift_clock(uint64_t by_us);

/* ---- pin_wires.c ---- */

void pawl_pin_wires_list_state(pawl_state_lister *add);
void pawl_pwm_wires_reset(void);

/* The buttons and LEDs around the firmware: the scenario's parts, and any other pin it claims. */
#pragma once

#include "seekable_run.h"

#include <pawl/gpio.h>

typedef struct {
    const track *waveform; /* Null if nothing is on the pin. */
    bool is_button;
    bool active_level;
} fitting;

typedef struct {
    fitting pins[PAWL_PIN_COUNT];
} board;

/* Whether it is a button or an LED. */
bool board_shows(const part *one);

/* Fits what the run's latest state shows. A pin stays fitted when time goes back. */
void board_update(board *parts, seekable_run *machine);

/* The pin of the nth button, from 0, or -1. */
int board_button(const board *parts, unsigned nth);

bool board_level(const board *parts, unsigned pin, moment now);

/* Whether an LED is lit, or a button held down. */
bool board_is_active(const board *parts, const seekable_run *machine, unsigned pin);

bool board_press(const board *parts, seekable_run *machine, unsigned pin, GError **error);

/* If the press has lasted less than a finger's would, time first moves on. */
bool board_release(seekable_run *machine, unsigned pin, GError **error);

/* All that the user can ask for, and the keys that ask for it. */
#pragma once

#include "panel.h"

/* These take a direction: 1 or -1. */
action act_step_event, act_step_poll, act_step_time, act_change_speed;

/* These take a pin. */
action act_press, act_release;

action act_run_or_pause, act_save;
action act_focus;  /* Takes a field. */
action act_scroll; /* Takes a list's name. */
action act_choose_sentence;

void act_seek(panel *self, uint64_t time_us);

/* Sends or applies what is typed. */
void act_submit(panel *self);

typedef struct {
    const char *keys; /* As listed on screen; null if the binding before lists it. */
    const char *purpose;
    action *act;
    SDL_Keycode key;
    int argument;
    bool reverses; /* Shift negates the argument. */
} binding;

/* Those of this window, ended by one with no purpose and no action. */
const binding *actions_bindings(const panel *self);

void act_set_control(panel *self, const part *owner, unsigned control, int32_t value);

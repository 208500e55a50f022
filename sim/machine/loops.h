/* Tells a loop that waits from one that computes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void loops_start(void);

/* main is next. */
void loops_begin(void);

/* Time has passed, so what the running code did before says nothing of it. */
void loops_rest(void);

/* Likewise by a sleep or a stimulus, which also ends any polling of the clock. */
void loops_wake(void);

/* Something else has come from outside. */
void loops_restart(void);

/* A choice was made, so a state that repeats proves nothing. */
void loops_doubt(void);

/* The running code has read an input, or caused an event. */
void loops_note_involvement(void);

/* At CPU_LOOK. Returns true at a stop. */
bool loops_look(void);

/* At STOP_LONG: finds out whether the loop ends, and runs on to the next stop. */
void loops_examine(void);

/* The running loop is a wait. */
void loops_wait(void);

/* Whether time may pass for a loop here. */
bool loops_may_wait(void);

/* Whether anything can still come that could end it. */
bool loops_can_end(void);

_Noreturn void loops_fail(void);

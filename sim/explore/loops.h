/* Finds the loops that only the outside world can end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A wait that is found between two steps may be taken in any block there with the same level and
   mask. This stands for those, and is never 0. */
uint32_t pawl_loops_context(void);

/* Something has come from outside, so what the running code did before says nothing of it. */
void pawl_loops_restart(void);

/* The firmware lets time pass. */
void pawl_loops_rest(void);

/* A choice was made, so a state that repeats proves nothing. */
void pawl_loops_doubt(void);

/* At a stop for overwork: whether one loop is the cause, and not many waits. */
bool pawl_loops_is_cause(void);

/* Likewise. If one loop is the cause, and something could end it, it counts as a
   wait from now on once it has turned often enough; and this returns true. */
bool pawl_loops_learn(void);

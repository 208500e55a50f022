/* Threads of equal priority may take turns at any moment, as they would under round robin. */
#pragma once

#include "machine.h"

/* How many threads could take over from the running one here. */
unsigned pawl_equals_ready(void);

/* Whether a rotation has only just led here. Another would go where that one could have gone. */
static inline bool pawl_equals_just_rotated(void)
{
    return pawl_machine.course.rotated_step + 1 == pawl_machine.course.steps;
}

/* Moves the queue on by so many. The switch comes at the next unmask. */
void pawl_equals_rotate(unsigned places);

/* A thread may spin for an equal that the search itself has switched out. Whatever made that switch
   would make another, so such a wait gives the processor back, until that has proved futile.
   `has_other_hope` says whether something else could end the loop. */
bool pawl_equals_may_give_back(bool has_other_hope);
void pawl_equals_give_back(void);

/* The laps so far prove nothing: the firmware waits for the outside world, which may give its
   threads something new to do, or the search itself keeps a thread from its turn. */
static inline void pawl_equals_rest(void)
{
    pawl_machine.course.give_backs = 0;
    pawl_machine.course.futile_laps = 0;
    pawl_machine.course.lap_print = 0;
}

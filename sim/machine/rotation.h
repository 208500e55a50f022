/* Switches between Pawl's threads. In a search, those of equal priority may take turns at any
   moment, as they would under round robin. */
#pragma once

#include <stdbool.h>

void rotation_start(void);

/* main has become a thread. */
void rotation_begin(void);

/* The firmware starts again, and has no threads. */
void rotation_reset(void);

/* Before each handler, and behind each once there are threads. */
void rotation_note_entry(unsigned vector);
void rotation_note_return(unsigned vector);

/* How many threads could take over from the running one here. */
unsigned rotation_count_equals(void);

/* Whether a rotation has only just led here. Another would go where that one could have gone. */
bool rotation_has_just_ended(void);

/* Moves the queue on by so many, and switches. */
void rotation_preempt(unsigned places);

/* A thread may spin for an equal that the search itself has switched out. Whatever made that switch
   would make another, so such a wait gives the processor back, until that has proved futile.
   `has_other_hope` says whether something else could end the loop. */
bool rotation_may_give_back(bool has_other_hope);
void rotation_give_back(void);

/* The firmware waits for the outside world, which may give its threads something new to do. So
   giving back may be worth it again. */
void rotation_rest(void);

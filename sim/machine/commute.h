/* Moves that need not be tried again yet: a sleep set, in Godefroid's sense.

   A move has been tried at some point. If nothing that the code has done since bears on what the
   move sets off, the two commute, and trying it here would lead to the same states. */
#pragma once

#include <stdbool.h>

void commute_start(void);

/* The code has done something that bears on any move: it has waited, taken an exception, used the
   NVIC, or the like. */
void commute_note_disturbance(void);

/* It has used the board. */
void commute_note_io(void);

/* It has raised an exception, or left a mask behind. */
void commute_note_side_effect(void);

/* At a point: whether all moves that are possible there commute with the code since they were last
   tried. `has_others` says whether any is more than a firing of a line. */
bool commute_covers(bool has_others);

/* They are being tried at this point, and the code goes on. */
void commute_note_tried(bool has_others);

/* Where each task comes to rest in the long run. One with several such places has a wait that ends
   in some schedules and never in others. */
#pragma once

/* After a census: tells the job of any that may be new. */
void rests_note(void);

/* The machine's stacks: main's, and one for each thread. Only their live parts count as state. */
#pragma once

#include "machine.h"

void pawl_stacks_start(void);

/* The running thread has nothing live below `live`, or has ended if that is null. `next` runs. */
void pawl_stacks_switch(void *live, const pawl_thread *next);

unsigned pawl_stacks_number(const pawl_thread *thread);

uint64_t pawl_stacks_print_suspended(void);

/* For snapshots. Restore the course first, as it says which threads there are. */
size_t pawl_stacks_save(void);
void pawl_stacks_restore(size_t image);
void pawl_stacks_drop(size_t image);

/* Zeroes all that is not live. */
void pawl_stacks_clear_dead(void);

/* What earlier calls left below the stack pointer shows in the gaps of later frames, and would tell
   equal states apart. These zero some of it: below that pointer, or below the caller's frame. */
void pawl_stacks_scrub(char *pointer);
void pawl_stacks_wipe(void);

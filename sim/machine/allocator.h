/* Follows the calls of malloc and its like, and tells heap.h what they give and take. It knows them
   by their symbols: those of newlib, of picolibc, and of FreeRTOS's heaps. */
#pragma once

#include <stdbool.h>

/* Once all RAM is mapped. */
void allocator_start(void);
void allocator_reset(void);

/* At CPU_LOOK. */
void allocator_look(void);

/* A handler returns. Its last call, as of free, may return straight from the exception. */
void allocator_note_return(void);

/* Whether the running code is within such a call. */
bool allocator_runs(void);
